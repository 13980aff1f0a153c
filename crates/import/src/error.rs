use jiff::Timestamp;
use skillshelf_format::{Count, Size};

/// The reason that a source could not be read. Each message is shown to the user who started the
/// import.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(
        "That is not a link to a GitHub repository. Paste one such as https://github.com/owner/repo. For another host, run `skillshelf import LINK`, or upload an archive."
    )]
    InvalidLink,
    #[error(
        "This server imports links on {0}, such as https://{0}/owner/repo. For another host, run `skillshelf import LINK`, or upload an archive."
    )]
    OtherHost(String),
    #[error(
        "The link has a branch, tag or commit in its path, and a different one after the #: {0:?}. Remove one of them."
    )]
    ConflictingRefs(String),
    #[error(
        "That link leads to a page or file that is not a skill. Link to the repository, a folder in it, or a SKILL.md."
    )]
    NotASkillLink,
    #[error(
        "GitHub has no public repository {0}. Check the spelling. If it is private, give a token that can read it."
    )]
    RepositoryNotFound(String),
    #[error(
        "{repository} has no branch, tag, commit or folder {requested:?}. Check the link. Text after a # is read as a branch, tag or commit."
    )]
    RefOrPathNotFound { repository: String, requested: String },
    #[error("No skills were found there. A skill is a folder with a SKILL.md in it.")]
    NoSkills,
    #[error(
        "GitHub refused the token. Check that it has not expired, and that it may read the repository's contents."
    )]
    TokenRejected,
    #[error(
        "GitHub requires authentication, and the server has no token that it accepts. Ask the operator to set or renew SKILLSHELF_GITHUB_TOKEN."
    )]
    AuthenticationRequired,
    #[error(
        "GitHub's rate limit is used up{}. Try again then, or set SKILLSHELF_GITHUB_TOKEN on the server to raise the limit.",
        .reset.map_or_else(|| " for now, and resets within an hour".to_owned(), |time| time.strftime(" until %H:%M UTC on %F").to_string())
    )]
    RateLimited { reset: Option<Timestamp> },
    #[error("GitHub's secondary rate limit, on bursts of requests, was reached. Try again in {}.", Count::pluralize(*delay_seconds as usize, "second"))]
    SecondaryRateLimited { delay_seconds: u64 },
    #[error("The request to GitHub timed out after {0} seconds without an answer. Try again.")]
    TimedOut(u64),
    #[error("The server could not connect to GitHub. Check its network and its proxy settings.")]
    Unreachable,
    #[error("The download from GitHub was cut off before its end. Try again.")]
    DownloadInterrupted,
    #[error("GitHub redirected to an address outside the configured ones, which was not followed.")]
    UntrustedRedirect,
    #[error("GitHub gave an unexpected answer ({0}). Try again later.")]
    UnexpectedResponse(String),

    #[error("The archive is over the limit of {}. Leave out what the skills do not need.", Size(*.0))]
    ArchiveTooLarge(u64),
    #[error("The archive unpacks to more than the limit of {}. Leave out what the skills do not need.", Size(*.0))]
    UnpackedTooLarge(u64),
    #[error("The source has more than the limit of {} entries. Import a smaller part of it.", Count(*.0))]
    TooManyEntries(u64),
    #[error("The skills total {:#} once their links are followed, and the limit for one import is {}. Choose fewer.", Size(*size), Size(*limit))]
    ImportTooLarge { size: u64, limit: u64 },
    #[error("That file is not a zip, a .skill or a tar.gz archive.")]
    NotAnArchive,
    #[error("The archive cannot be read ({0}). Make it again, as a plain zip or tar.gz.")]
    CorruptArchive(String),
    #[error("The archive is incomplete: its end is missing. Download or create it again.")]
    TruncatedArchive,
    #[error("The import could not use a temporary file ({0}). Try again later.")]
    TemporaryFile(std::io::ErrorKind),
}

impl Error {
    /// Returns whether the error would recur for the remaining skills, so that the import must
    /// stop.
    pub fn is_fatal(&self) -> bool {
        self.is_rate_limit()
            || matches!(
                self,
                Self::TimedOut(_)
                    | Self::Unreachable
                    | Self::TokenRejected
                    | Self::AuthenticationRequired
            )
    }

    /// Returns whether a valid token from the user may resolve the error.
    pub fn needs_token(&self) -> bool {
        matches!(self, Self::RepositoryNotFound(_) | Self::TokenRejected)
    }

    /// Returns whether GitHub's primary or secondary rate limit was reached.
    pub fn is_rate_limit(&self) -> bool {
        matches!(self, Self::RateLimited { .. } | Self::SecondaryRateLimited { .. })
    }
}
