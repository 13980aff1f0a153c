//! Classifies the source of an import, and converts every kind but a GitHub link to an archive.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use skillshelf_format::Size;
use skillshelf_import::{Error, Fragment, Link, UPLOAD_PREFIX_BYTES, get_upload_limit};

use super::{
    archive::{SymlinkPolicy, pack_directory, pack_skill_md},
    checkout::Checkout,
};
use crate::{disk::get_file_name, error::error_with_hint};

pub enum ImportSource {
    /// A link that the server may be able to fetch. The client cannot tell, because only the server
    /// knows which GitHub host is configured.
    Link {
        /// Whether to clone the link if the server rejects it.
        is_git_url: bool,
    },
    Archive(SourceArchive),
}

/// An archive that the client uploads.
pub struct SourceArchive {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Whether the source was a SKILL.md, so that the files beside it are not in the archive.
    pub is_skill_md_only: bool,
    /// The skills that the source selects, as in `URL#ref@skill`.
    pub skill_names: Vec<String>,
}

impl ImportSource {
    /// Reads `source`, which is a path, a GitHub link or a git URL. Git can ask for a password on
    /// the terminal only if `allow_git_prompt` is set.
    pub async fn read(source: &str, allow_git_prompt: bool) -> Result<Self> {
        let path = Path::new(source);
        if path.exists() {
            let archive = SourceArchive::from_path(path)
                .with_context(|| format!("could not read {source}"))?;
            return Ok(Self::Archive(archive));
        }
        let location = source.split('#').next().unwrap_or(source);
        // The second form is scp's syntax, as in `git@host:repository`.
        let is_git_url = location.contains("://")
            || location.split_once(':').is_some_and(|(host, _)| !host.contains('/'));
        match source.parse::<Link>() {
            Ok(_) => Ok(Self::Link { is_git_url }),
            Err(Error::InvalidLink) if is_page_url(location) => Ok(Self::Link { is_git_url }),
            Err(Error::InvalidLink) if is_git_url => {
                SourceArchive::from_git_url(source, allow_git_prompt).await.map(Self::Archive)
            }
            Err(Error::InvalidLink) => Err(error_with_hint(
                format!("{source} is neither a file, a folder nor a link"),
                "check the spelling",
            )),
            Err(_) => Ok(Self::Link { is_git_url: false }),
        }
    }
}

impl SourceArchive {
    /// Clones `source`, which is a git URL that may end with `#ref`, `#ref@skill` or `#@skill`.
    pub async fn from_git_url(source: &str, allow_git_prompt: bool) -> Result<Self> {
        let (url, fragment) = source.split_once('#').unwrap_or((source, ""));
        let Fragment { reference, skill_names } = fragment.parse().map_err(|_| {
            anyhow!("#{fragment} does not have the form #REF, #REF@SKILL or #@SKILL")
        })?;
        let Checkout { name, archive, .. } =
            Checkout::clone_at_reference(url, reference.as_deref(), None, allow_git_prompt).await?;
        Ok(Self { skill_names, ..Self::new(name, archive) })
    }

    fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes, is_skill_md_only: false, skill_names: Vec::new() }
    }

    fn from_path(path: &Path) -> Result<Self> {
        let path = path.canonicalize()?;
        let name = get_file_name(&path).into_owned();
        if path.is_dir() {
            let bytes = pack_directory(&path, &name, SymlinkPolicy::FollowExternalSkills)?;
            Ok(Self::new(name, bytes))
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
            let archive = Self::new(get_default_skill_name(&path), pack_skill_md(&path)?);
            Ok(Self { is_skill_md_only: true, ..archive })
        } else {
            Ok(Self::new(name, read_archive(&path)?))
        }
    }
}

/// Returns whether `location` may be a URL of the web UI of a GitHub Enterprise host. Returns
/// false for a URL with credentials, so that they are not sent to the server.
fn is_page_url(location: &str) -> bool {
    let rest = location.strip_prefix("https://").or(location.strip_prefix("http://"));
    let Some((host, path)) = rest.unwrap_or(location).split_once('/') else { return false };
    let is_host =
        rest.is_some() || host.contains('.') && !host.starts_with('.') && !host.contains(':');
    is_host
        && !host.contains('@')
        && path.contains('/')
        && !path.trim_end_matches('/').ends_with(".git")
}

/// Returns the name of the skill in the Markdown file at `path`, if its frontmatter has none: the
/// directory's name for `SKILL.md` or `SKILL (1).md`, and otherwise the file's stem.
fn get_default_skill_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_generic = stem.trim_matches(|c: char| !c.is_alphabetic()).eq_ignore_ascii_case("skill");
    if is_generic { get_file_name(path.parent().unwrap_or(path)) } else { stem }.into_owned()
}

/// Reads the archive at `path`, unless it exceeds the server's limit.
fn read_archive(path: &Path) -> Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(UPLOAD_PREFIX_BYTES as u64).read_to_end(&mut bytes)?;
    let size = fs::metadata(path)?.len();
    let max_size = get_upload_limit(&bytes);
    if size > max_size {
        return Err(error_with_hint(
            format!("it is {:#}, and the limit is {}", Size(size), Size(max_size)),
            "unpack it, and import the folder",
        ));
    }
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
