//! The `code` of an error response, and the HTTP status of each code.

use std::fmt;

use http::StatusCode;
use serde::{Deserialize, Serialize};
use skillshelf_format::ValidationError;

macro_rules! define_error_codes {
    ($($status:ident { $($(#[$attribute:meta])* $code:ident,)+ })+) => {
        /// The machine-readable cause of an error.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum ErrorCode {
            $($($(#[$attribute])* $code,)+)+
        }

        impl ErrorCode {
            /// Returns the HTTP status of a response with this code.
            pub fn status(self) -> StatusCode {
                match self {
                    $($(Self::$code)|+ => StatusCode::$status,)+
                }
            }
        }
    };
}

define_error_codes! {
    UNAUTHORIZED {
        Unauthenticated,
        WrongPassword,
    }
    FORBIDDEN {
        Forbidden,
        ReadOnly,
        CannotManage,
        LinkExpired,
        FeedsNotAllowed,
        UnknownIdentity,
        WrongHost,
        WrongOrigin,
        #[serde(rename = "wrong_password", skip_deserializing)]
        WrongCurrentPassword,
    }
    NOT_FOUND {
        NotFound,
    }
    METHOD_NOT_ALLOWED {
        MethodNotAllowed,
    }
    REQUEST_TIMEOUT {
        TimedOut,
    }
    CONFLICT {
        NameTaken,
        StaleBase,
        StaleVersion,
        MissingBase,
        #[serde(rename = "content_gone")]
        ContentDeleted,
        BackupRunning,
        IdentityTaken,
        NotWaiting,
        #[serde(rename = "source_gone")]
        SourceExpired,
        NotEmpty,
        WrongStorage,
        LastOwner,
        ProposalClosed,
        ProposalChanged,
        CurrentRevision,
        NewerFormat,
    }
    PAYLOAD_TOO_LARGE {
        BodyTooLarge,
        TooManyFiles,
        FileTooLarge,
        SkillTooLarge,
        AccountTooLarge,
        TooManyProposals,
    }
    UNPROCESSABLE_ENTITY {
        MalformedRequest,
        InvalidArguments,
        InvalidLabel,
        InvalidLink,
        InvalidCommit,
        InvalidMcpServer,
        InvalidPassword,
        LimitTooHigh,
        QueryTooLong,
        OwnWorkspace,
        UnknownFile,
        UnknownContent,
        ContainsCredential,
        NotABackup,
        #[serde(rename = "damaged_backup")]
        CorruptBackup,
        InvalidName,
        InvalidPath,
        DuplicatePath,
        CaseCollision,
        #[serde(rename = "file_and_folder")]
        FileAndDirectory,
        DescriptionTooLong,
        BinaryFile,
        MissingSkillMd,
        NotUtf8,
        MissingFrontmatter,
        UnclosedFrontmatter,
        InvalidYaml,
        FrontmatterTooComplex,
        MissingDescription,
        DescriptionNotText,
        NameMismatch,
        MissingName,
    }
    TOO_MANY_REQUESTS {
        RateLimited,
        TooManyFailures,
        TooManyImports,
        TooManyLogins,
    }
    INTERNAL_SERVER_ERROR {
        #[serde(rename = "damaged")]
        Corrupt,
    }
    BAD_GATEWAY {
        UpstreamFailed,
        ProviderFailed,
        PurgeIncomplete,
    }
    INSUFFICIENT_STORAGE {
        #[serde(rename = "full")]
        StorageFull,
    }
    SERVICE_UNAVAILABLE {
        Unavailable,
        /// A code that this release does not define, or an error that arose in the client.
        #[serde(other)]
        Unknown,
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl From<&ValidationError> for ErrorCode {
    fn from(error: &ValidationError) -> Self {
        match error {
            ValidationError::Name { .. } => Self::InvalidName,
            ValidationError::Path { .. } => Self::InvalidPath,
            ValidationError::DuplicatePath { .. } => Self::DuplicatePath,
            ValidationError::CaseCollision { .. } => Self::CaseCollision,
            ValidationError::FileAndDirectory { .. } => Self::FileAndDirectory,
            ValidationError::TooManyFiles { .. } => Self::TooManyFiles,
            ValidationError::FileTooLarge { .. } => Self::FileTooLarge,
            ValidationError::SkillTooLarge { .. } => Self::SkillTooLarge,
            ValidationError::DescriptionTooLong { .. } => Self::DescriptionTooLong,
            ValidationError::BinaryFile { .. } => Self::BinaryFile,
            ValidationError::MissingSkillMd => Self::MissingSkillMd,
            ValidationError::NotUtf8 { .. } => Self::NotUtf8,
            ValidationError::MissingFrontmatter => Self::MissingFrontmatter,
            ValidationError::UnclosedFrontmatter => Self::UnclosedFrontmatter,
            ValidationError::Yaml { .. } => Self::InvalidYaml,
            ValidationError::FrontmatterTooComplex { .. } => Self::FrontmatterTooComplex,
            ValidationError::MissingDescription => Self::MissingDescription,
            ValidationError::DescriptionNotText => Self::DescriptionNotText,
            ValidationError::NameMismatch { .. } => Self::NameMismatch,
            ValidationError::MissingName => Self::MissingName,
        }
    }
}
