use serde::{Deserialize, Serialize};
use unicase::UniCase;
use utoipa::ToSchema;

use crate::{Digest, FilePath, ValidationError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FileEntry {
    pub path: FilePath,
    pub size: u64,
    pub sha256: Digest,
    pub executable: bool,
}

/// The files of one revision, sorted by path. They include SKILL.md, and no two paths collide on a
/// case-insensitive file system.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Vec<FileEntry>")]
pub struct Manifest(Vec<FileEntry>);

impl Manifest {
    pub fn files(&self) -> &[FileEntry] {
        &self.0
    }

    pub fn paths(&self) -> impl Iterator<Item = &FilePath> {
        self.0.iter().map(|file| &file.path)
    }

    pub fn get(&self, path: &str) -> Option<&FileEntry> {
        let index = self.0.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        self.0.get(index)
    }

    /// Returns the files in `directory` and its subdirectories.
    pub fn list_directory(&self, directory: &FilePath) -> &[FileEntry] {
        let prefix = format!("{directory}/");
        let rest = &self.0[self.0.partition_point(|file| file.path.as_str() < prefix.as_str())..];
        &rest[..rest.partition_point(|file| file.path.as_str().starts_with(&prefix))]
    }

    /// Returns the sum of the files' sizes, in bytes.
    pub fn get_total_size(&self) -> u64 {
        self.0.iter().map(|file| file.size).sum()
    }

    /// Returns whether a file, at any path, has the content `sha256`.
    pub fn has_content(&self, sha256: Digest) -> bool {
        self.0.iter().any(|file| file.sha256 == sha256)
    }

    pub fn get_skill_md(&self) -> &FileEntry {
        self.get(crate::SKILL_MD).expect("a manifest always has a SKILL.md")
    }

    /// Returns the revision hash: the SHA-256 of one `path:sha256` line for each file, with the
    /// suffix `:x` if the file is executable.
    pub fn compute_hash(&self) -> Digest {
        let format_line = |file: &FileEntry| {
            format!("{}:{}{}\n", file.path, file.sha256, if file.executable { ":x" } else { "" })
        };
        Digest::sha256(self.0.iter().map(format_line).collect::<String>().as_bytes())
    }
}

impl TryFrom<Vec<FileEntry>> for Manifest {
    type Error = ValidationError;

    fn try_from(mut files: Vec<FileEntry>) -> Result<Self, ValidationError> {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let manifest = Self(files);
        check_collisions(manifest.paths())?;
        manifest.get(crate::SKILL_MD).ok_or(ValidationError::MissingSkillMd)?;
        Ok(manifest)
    }
}

/// Checks that `paths` can coexist on a case-insensitive file system, in time linear in their depth.
fn check_collisions<'a>(paths: impl Iterator<Item = &'a FilePath>) -> Result<(), ValidationError> {
    // NUL sorts first, so the paths with a common directory are adjacent, and directly follow a
    // file of that name.
    let to_sort_key =
        |path: &FilePath| UniCase::new(path.as_str()).to_folded_case().replace('/', "\0");
    let mut keyed_paths = Vec::from_iter(paths.map(|path| (to_sort_key(path), path)));
    keyed_paths.sort();
    for [(first_key, first), (second_key, second)] in keyed_paths.array_windows() {
        let key_pairs = first_key.split('\0').zip(second_key.split('\0'));
        let common_depth = key_pairs.take_while(|(left, right)| left == right).count();
        let mut prefixes = [first, second].map(|path| get_prefix(path, common_depth));
        prefixes.sort_unstable();
        let [lower, upper] = prefixes;
        if lower != upper {
            return Err(ValidationError::CaseCollision(lower.to_owned(), upper.to_owned()));
        } else if first == second {
            return Err(ValidationError::DuplicatePath((*first).clone()));
        } else if lower == first.as_str() {
            return Err(ValidationError::FileAndDirectory(lower.to_owned()));
        }
    }
    Ok(())
}

/// Returns the first `depth` components of `path`.
fn get_prefix(path: &FilePath, depth: usize) -> &str {
    let mut prefixes = [""].into_iter().chain(path.ancestors());
    prefixes.nth(depth).unwrap_or(path.as_str())
}
