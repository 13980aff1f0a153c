//! The skill format. Untrusted input is parsed here, once, into types that are always valid.
//!
//! [`Package::validate`] validates a whole skill. This crate does no I/O.

mod digest;
mod exclusion;
mod frontmatter;
mod limits;
mod line_endings;
mod manifest;
mod name;
mod notice;
mod package;
mod path;
mod portability;
mod reference;
mod repair;
mod scan;
mod skill_md;
mod text;
mod uri;
mod validation_error;

pub use digest::Digest;
pub use exclusion::ExclusionReason;
pub use frontmatter::Frontmatter;
pub use limits::Limits;
pub use line_endings::{normalize_line_endings, restore_line_endings};
pub use manifest::{FileEntry, Manifest};
pub use name::{Name, NameError};
pub use notice::{Notice, NoticeCode};
pub use package::{Content, DraftFile, Package};
pub use path::{FilePath, PathError, SKILL_MD};
pub use reference::{
    AncestorDirectories, EXTERNAL_DIRECTORY, ExternalPath, MAX_SCANNED_BYTES, Mention, Reference,
    Resolver, Target,
};
pub use scan::{Finding, Permissions, Rule, scan_file};
pub use skill_md::{NamePolicy, SkillMd};
pub use text::{
    Count, Size, as_text, escape_invisible, estimate_token_count, sanitize_line, strip_bom,
};
pub use uri::{SkillUri, UriError};
pub use validation_error::ValidationError;
