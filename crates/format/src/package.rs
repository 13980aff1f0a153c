use std::collections::HashMap;

use bytes::Bytes;

use crate::{
    Digest, FileEntry, FilePath, Finding, Limits, Manifest, Name, NamePolicy, Notice, NoticeCode,
    Permissions, Rule, SKILL_MD, SkillMd, ValidationError, as_text,
};

/// A submitted file that has not been validated yet.
#[derive(Clone, Debug)]
pub struct DraftFile {
    pub path: FilePath,
    pub content: Content,
    pub executable: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    Bytes(Bytes),
    /// Content that is already stored for the skill, so its bytes are not needed.
    Stored {
        sha256: Digest,
        size: u64,
    },
}

impl DraftFile {
    pub fn new(path: FilePath, bytes: impl Into<Bytes>) -> Self {
        Self { path, content: Content::Bytes(bytes.into()), executable: false }
    }

    /// Returns whether the path is `SKILL.md`, ignoring case.
    pub fn is_skill_md(&self) -> bool {
        self.path.as_str().eq_ignore_ascii_case(SKILL_MD)
    }

    fn size(&self) -> u64 {
        match &self.content {
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::Stored { size, .. } => *size,
        }
    }
}

impl From<&FileEntry> for DraftFile {
    fn from(file: &FileEntry) -> Self {
        let content = Content::Stored { sha256: file.sha256, size: file.size };
        Self { path: file.path.clone(), content, executable: file.executable }
    }
}

/// A skill that has passed validation and is ready to store.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Package {
    pub name: Name,
    pub description: String,
    pub manifest: Manifest,
    /// The bytes of every file that was not [`Content::Stored`].
    pub contents: HashMap<Digest, Bytes>,
    pub notices: Vec<Notice>,
}

impl Package {
    /// Yields the path and bytes of each file whose content is in `contents`.
    pub fn iter_contents(&self) -> impl Iterator<Item = (&FilePath, &Bytes)> {
        self.manifest
            .files()
            .iter()
            .filter_map(|file| Some((&file.path, self.contents.get(&file.sha256)?)))
    }

    /// Runs the security scan on each file whose content is in `contents`.
    pub fn scan_files(&self) -> Vec<Finding> {
        self.iter_contents().flat_map(|(path, bytes)| crate::scan_file(path, bytes)).collect()
    }

    /// Returns the credential findings in the files whose content is not in the manifest `stored`.
    pub fn find_new_credentials(&self, stored: Option<&Manifest>) -> Vec<Finding> {
        let is_new =
            |file: &&FileEntry| !stored.is_some_and(|manifest| manifest.has_content(file.sha256));
        let scan_file =
            |file: &FileEntry| Some(crate::scan_file(&file.path, self.contents.get(&file.sha256)?));
        let findings = self.manifest.files().iter().filter(is_new).filter_map(scan_file).flatten();
        findings.filter(|finding| finding.rule == Rule::Credential).collect()
    }

    /// Returns a sentence that describes the tools or hooks that the frontmatter grants, if any.
    pub fn describe_permissions(&self) -> Option<&'static str> {
        Permissions::parse(self.contents.get(&self.manifest.get_skill_md().sha256)?)
            .format_description()
    }

    /// Returns this skill with `name` in its SKILL.md.
    pub fn rename(self, name: &Name, limits: &Limits) -> Result<Self, ValidationError> {
        if self.name == *name {
            return Ok(self);
        }
        let to_draft_file = |file: &FileEntry| match self.contents.get(&file.sha256) {
            Some(bytes) => DraftFile { content: Content::Bytes(bytes.clone()), ..file.into() },
            None => file.into(),
        };
        let files = self.manifest.files().iter().map(to_draft_file).collect();
        let renamed = Self::validate(files, &NamePolicy::Renamed(name.clone()), limits)?;
        Ok(Self { notices: self.notices, ..renamed })
    }

    /// Validates `files` against `limits`, and repairs SKILL.md, which must have
    /// [`Content::Bytes`]. `name_policy` determines the skill's name.
    pub fn validate(
        mut files: Vec<DraftFile>,
        name_policy: &NamePolicy,
        limits: &Limits,
    ) -> Result<Self, ValidationError> {
        let mut notices = Vec::from_iter(normalize_skill_md_path(&mut files));
        let file = files.iter_mut().find(|file| file.path.is_skill_md());
        let Some(DraftFile { content: Content::Bytes(bytes), .. }) = file else {
            return Err(ValidationError::MissingSkillMd);
        };
        let skill_md = SkillMd::validate(bytes, name_policy, limits)?;
        *bytes = skill_md.text.into();
        notices.extend(skill_md.notices);
        limits.check_sizes(files.iter().map(|file| (&file.path, file.size())))?;

        let mut contents = HashMap::new();
        let mut entries = Vec::with_capacity(files.len());
        for file in files {
            let size = file.size();
            let sha256 = match file.content {
                Content::Stored { sha256, .. } => sha256,
                Content::Bytes(bytes) if limits.text_only && as_text(&bytes).is_none() => {
                    return Err(ValidationError::BinaryFile(file.path));
                }
                Content::Bytes(bytes) => {
                    let sha256 = Digest::sha256(&bytes);
                    contents.insert(sha256, bytes);
                    sha256
                }
            };
            entries.push(FileEntry { path: file.path, size, sha256, executable: file.executable });
        }
        let SkillMd { name, description, .. } = skill_md;
        Ok(Self { name, description, manifest: entries.try_into()?, contents, notices })
    }
}

/// Renames a `skill.md` in `files` to `SKILL.md`, the only spelling that agents find on a
/// case-sensitive file system. Returns the notice of that repair.
fn normalize_skill_md_path(files: &mut [DraftFile]) -> Option<Notice> {
    if files.iter().any(|file| file.path.is_skill_md()) {
        return None;
    }
    let file = files.iter_mut().find(|file| file.is_skill_md())?;
    let old_path = std::mem::replace(&mut file.path, FilePath::skill_md());
    Some(Notice::new(NoticeCode::RenamedSkillMd, format!("Renamed {old_path} to SKILL.md.")))
}
