//! The `.gitignore` rules of an uploaded directory. A browser can read neither git's index nor the
//! rules of parent directories.

use std::collections::BTreeMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use skillshelf_format::strip_bom;

/// The rules of each `.gitignore`, by the path of its directory with a trailing slash.
#[derive(Default)]
pub struct IgnoreRules(BTreeMap<String, Gitignore>);

impl IgnoreRules {
    /// Adds the rules in `text`, which is the content of the `.gitignore` in `directory`.
    pub fn add_file(&mut self, directory: &str, text: &str) {
        let mut builder = GitignoreBuilder::new(".");
        for line in strip_bom(text).lines() {
            // Git also skips an invalid pattern.
            builder.add_line(None, line).ok();
        }
        if let Ok(matcher) = builder.build() {
            self.0.insert(format!("{directory}/"), matcher);
        }
    }

    /// Returns the outermost ignored directory that contains the file `path`, or else `path` if the
    /// file itself is ignored.
    pub fn find_ignored_prefix<'a>(&self, path: &'a str) -> Option<&'a str> {
        let directories = path.match_indices('/').map(|(end, _)| &path[..end]);
        directories.chain([path]).find(|prefix| self.is_ignored(prefix, prefix.len() < path.len()))
    }

    /// Returns whether the innermost `.gitignore` that has a rule for `path` ignores it.
    fn is_ignored(&self, path: &str, is_directory: bool) -> bool {
        let mut matches = path.rmatch_indices('/').filter_map(|(index, _)| {
            let (directory, relative_path) = path.split_at(index + 1);
            Some(self.0.get(directory)?.matched(relative_path, is_directory))
        });
        matches.find(|rule| !rule.is_none()).is_some_and(|rule| rule.is_ignore())
    }
}
