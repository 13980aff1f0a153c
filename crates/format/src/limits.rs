use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{FilePath, ValidationError, portability};

/// The size limits of one skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub skill_md_bytes: u64,
    pub file_bytes: u64,
    pub skill_bytes: u64,
    #[serde(rename = "files")]
    pub file_count: u64,
    pub description_chars: u64,
    /// Whether binary files are rejected.
    pub text_only: bool,
}

impl Limits {
    pub const STANDARD: Self = Self {
        skill_md_bytes: 512 << 10,
        file_bytes: 8 << 20,
        skill_bytes: 16 << 20,
        file_count: 512,
        description_chars: 4096,
        text_only: false,
    };

    pub const STRICT: Self = Self {
        skill_md_bytes: 96 << 10,
        file_bytes: 64 << 10,
        file_count: 64,
        description_chars: portability::MAX_DESCRIPTION_CHARS as u64,
        text_only: true,
        ..Self::STANDARD
    };

    /// No limits. Used to read a local skill that is not uploaded.
    pub const NONE: Self = Self {
        skill_md_bytes: u64::MAX,
        file_bytes: u64::MAX,
        skill_bytes: u64::MAX,
        file_count: u64::MAX,
        description_chars: u64::MAX,
        text_only: false,
    };

    /// Checks that `size` is within the limit for the file at `path`.
    pub fn check_file(&self, path: &FilePath, size: u64) -> Result<(), ValidationError> {
        let limit = if path.is_skill_md() { self.skill_md_bytes } else { self.file_bytes };
        if size > limit {
            return Err(ValidationError::FileTooLarge { path: path.clone(), size, limit });
        }
        Ok(())
    }

    /// Checks the count and sizes of `files`, so that a skill can be rejected before it is read.
    pub fn check_sizes<'a>(
        &self,
        files: impl ExactSizeIterator<Item = (&'a FilePath, u64)>,
    ) -> Result<(), ValidationError> {
        let count = files.len() as u64;
        if count > self.file_count {
            return Err(ValidationError::TooManyFiles { count, limit: self.file_count });
        }
        let mut total_size = 0;
        for (path, file_size) in files {
            self.check_file(path, file_size)?;
            total_size += file_size;
        }
        if total_size > self.skill_bytes {
            return Err(ValidationError::SkillTooLarge {
                size: total_size,
                limit: self.skill_bytes,
            });
        }
        Ok(())
    }
}
