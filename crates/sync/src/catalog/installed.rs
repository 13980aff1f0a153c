//! Reads one skill on this machine. Nothing outside the skill's directory is ever read.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use skillshelf_format::{
    Digest, ExclusionReason, FileEntry, FilePath, Frontmatter, Limits, Manifest, Name, NamePolicy,
    SkillMd, SkillUri, ValidationError, as_text, strip_bom,
};
use skillshelf_mcp::{LoadedFile, PageSize, ToolResult};

use crate::{
    disk::{WalkEntry, Walker, file::is_executable, get_file_name, to_slash_path},
    error::format_error,
    store::InstallRoot,
};

#[derive(Clone)]
pub struct InstalledSkill {
    /// The name in the frontmatter, or else the directory's name.
    pub name: Name,
    /// This is empty if the frontmatter has no description.
    pub description: String,
    pub root: InstallRoot,
    /// The entry directly under a search directory of `root`. It can be a symlink.
    pub path: PathBuf,
    /// The path of the SKILL.md in the canonical directory.
    pub skill_md_path: PathBuf,
}

/// The parts of a SKILL.md that are indexed for search.
pub struct SkillMetadata {
    pub name: Name,
    pub description: String,
    pub tags: Vec<String>,
    pub is_model_invocation_disabled: bool,
    pub body: String,
}

impl SkillMetadata {
    /// Parses the file at `skill_md_path`, whose parent must be canonical.
    pub fn read(skill_md_path: &Path) -> Result<Self> {
        let directory = skill_md_path.parent().unwrap_or(skill_md_path);
        let bytes = read_confined_file(directory, skill_md_path)?;
        let directory_name = Name::slugify(&get_file_name(directory));
        let policy = NamePolicy::Fallback(directory_name.clone());
        let validated = match SkillMd::validate(&bytes, &policy, &Limits::NONE) {
            Ok(skill_md) => Some(skill_md),
            // A server would reject such a file, but agents can still use it locally.
            Err(ValidationError::MissingDescription | ValidationError::MissingFrontmatter) => None,
            Err(error) => return Err(error.into()),
        };
        let text = match &validated {
            Some(skill_md) => skill_md.text.as_str(),
            None => strip_bom(as_text(&bytes).unwrap_or_default()).trim_start(),
        };
        let frontmatter = Frontmatter::parse(text).ok();
        let name = validated
            .as_ref()
            .map(|skill_md| skill_md.name.clone())
            .or_else(|| Name::slugify(frontmatter.as_ref()?.fields.get("name")?.as_str()?))
            .or(directory_name)
            .ok_or(ValidationError::MissingName)?;
        let description = validated.as_ref().map(|skill_md| skill_md.description.clone());
        Ok(Self {
            name,
            description: description.unwrap_or_default(),
            tags: frontmatter.iter().flat_map(Frontmatter::get_tags).map(str::to_owned).collect(),
            is_model_invocation_disabled: frontmatter
                .as_ref()
                .is_some_and(Frontmatter::is_model_invocation_disabled),
            body: text[frontmatter.map_or(0, |frontmatter| frontmatter.body_start)..].to_owned(),
        })
    }
}

impl InstalledSkill {
    pub fn get_canonical_directory(&self) -> &Path {
        self.skill_md_path.parent().unwrap_or(&self.path)
    }

    /// Returns whether the skill is at the path where `pull` would install it under `self.root`.
    pub fn is_in_store(&self) -> bool {
        self.path == self.root.get_skill_path(&self.name)
    }

    pub fn read_skill_md(&self) -> Result<String> {
        let bytes = read_confined_file(self.get_canonical_directory(), &self.skill_md_path)?;
        Ok(String::from_utf8(bytes)?)
    }

    /// Returns the `loadSkill` result for the page of `uri` that starts at `offset`. `header_suffix` is
    /// appended to the page's header.
    pub(super) fn load_page(
        &self,
        uri: &SkillUri,
        page_size: PageSize,
        offset: usize,
        header_suffix: Option<String>,
    ) -> ToolResult {
        let describe_error =
            |error: anyhow::Error| format!("{uri} cannot be read: {}", format_error(&error));
        let files = self.list_files().map_err(describe_error)?;
        let path = uri.get_path_or_skill_md();
        let Some(entry) = files.get(path.as_str()) else {
            return skillshelf_mcp::list_directory(uri, &files, &path);
        };
        let directory = self.get_canonical_directory();
        let disk_path = if path.is_skill_md() {
            self.skill_md_path.clone()
        } else {
            directory.join(path.as_str())
        };
        let bytes = read_confined_file(directory, &disk_path).map_err(describe_error)?;
        let file = FileEntry { sha256: Digest::sha256(&bytes), ..entry.clone() };
        let get_disk_instructions = || format!("Its folder is {}", self.path.display());
        LoadedFile {
            uri,
            files: &files,
            file: &file,
            bytes: &bytes,
            header_suffix,
            get_disk_instructions: &get_disk_instructions,
        }
        .format_page(page_size, offset)
    }

    /// Lists the readable files. Each `sha256` is a placeholder, because [`Self::load_page`] needs
    /// only the hash of the file that it returns, and computes that itself.
    pub(super) fn list_files(&self) -> Result<Manifest> {
        let mut files = Vec::new();
        let mut walker = Walker::new(self.get_canonical_directory())?;
        while let Some(entry) = walker.next() {
            if ExclusionReason::from_path(&entry.to_slash_path()).is_some() {
                continue;
            }
            if entry.file_type.is_dir() {
                // An unreadable subdirectory does not prevent loading the other files.
                walker.enter(&entry).ok();
            } else {
                files.extend(self.create_file_entry(&entry));
            }
        }
        // A manifest cannot have two paths that differ only in letter case.
        files.sort_by(|left, right| left.path.cmp(&right.path));
        let mut lowercase_paths = HashSet::new();
        files.retain(|file| lowercase_paths.insert(file.path.as_str().to_lowercase()));
        Ok(files.try_into()?)
    }

    /// Returns a manifest entry for `entry`, if it resolves to a regular file inside the skill.
    fn create_file_entry(&self, entry: &WalkEntry) -> Option<FileEntry> {
        let path = if entry.path == self.skill_md_path {
            FilePath::skill_md()
        } else {
            entry.to_slash_path().parse().ok()?
        };
        let target = entry.path.canonicalize().ok()?;
        if !target.starts_with(self.get_canonical_directory()) {
            return None;
        }
        let metadata = target.metadata().ok().filter(fs::Metadata::is_file)?;
        Some(FileEntry {
            path,
            size: metadata.len(),
            sha256: Digest::sha256(&[]),
            executable: is_executable(&metadata).unwrap_or_default(),
        })
    }
}

/// Reads `file`. It is an error if it resolves to a path outside the canonical `directory`, is
/// over the size limit, or is excluded from skills.
fn read_confined_file(directory: &Path, file: &Path) -> Result<Vec<u8>> {
    let target = file.canonicalize()?;
    let name = get_file_name(file);
    let relative_path = target
        .strip_prefix(directory)
        .ok()
        .with_context(|| format!("{name} is a link that leaves the skill's folder"))?;
    let metadata = target.metadata()?;
    ensure!(metadata.is_file(), "{name} is not a regular file");
    Limits::STANDARD.check_file(&"a file".parse()?, metadata.len())?;
    let bytes = fs::read(&target)?;
    let exclusion = ExclusionReason::from_path(&to_slash_path(relative_path))
        .or_else(|| ExclusionReason::from_content(&bytes));
    ensure!(exclusion.is_none(), "{name} is litter, or looks like a credential");
    Ok(bytes)
}
