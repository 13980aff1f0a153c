//! Links to the web pages of a repository at one commit.

use skillshelf_api_types::{Import, SourceLocation, pages::encode_path};

#[derive(Clone, Debug, PartialEq)]
pub struct SourceLinks {
    pub repository_url: String,
    pub commit: String,
}

impl SourceLinks {
    /// Returns `None` for an upload, and until the link of `import` has been resolved.
    pub fn from_import(import: &Import) -> Option<Self> {
        Some(Self {
            repository_url: import.metadata.repository_url.clone()?,
            commit: import.report.commit.clone()?,
        })
    }

    pub fn build_commit_url(&self) -> String {
        format!("{}/commit/{}", self.repository_url, self.commit)
    }

    /// Returns the URL of the diff from `old_commit` to this commit.
    pub fn build_compare_url(&self, old_commit: &str) -> String {
        format!("{}/compare/{old_commit}...{}", self.repository_url, self.commit)
    }

    /// Returns the URL of `directory`, which is empty for the repository's root.
    pub fn build_directory_url(&self, directory: &str) -> String {
        let url =
            format!("{}/tree/{}/{}", self.repository_url, self.commit, encode_path(directory));
        url.trim_end_matches('/').to_owned()
    }

    pub fn build_file_url(&self, location: &SourceLocation) -> String {
        let file = encode_path(&location.file);
        // GitHub has line anchors in a Markdown file only in the plain view.
        let anchor = location.line.map(|line| format!("?plain=1#L{line}")).unwrap_or_default();
        format!("{}/blob/{}/{file}{anchor}", self.repository_url, self.commit)
    }
}

/// Returns the label of the directory `path` in an import's source.
pub fn format_directory(path: &str) -> String {
    if path.is_empty() { "(root directory)".to_owned() } else { path.to_owned() }
}

/// Formats `location` as `file:line`, or as `file` if it has no line.
pub fn format_location(location: &SourceLocation) -> String {
    match location.line {
        Some(line) => format!("{}:{line}", location.file),
        None => location.file.clone(),
    }
}
