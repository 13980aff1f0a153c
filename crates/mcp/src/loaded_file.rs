//! The result of `loadSkill`.

use std::collections::BTreeSet;

use skillshelf_format::{FileEntry, FilePath, Manifest, Size, SkillUri, as_text};

use crate::{PageSize, ToolResult, not_found};

/// The delimiter between a SKILL.md and the footer that `loadSkill` appends.
pub const FOOTER_DELIMITER: &str = "\n--- End of SKILL.md ---\n";
const SCRIPT_EXTENSIONS: [&str; 12] =
    ["py", "sh", "bash", "zsh", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "bat"];

/// A file that has been read, and the context needed to format it for the agent.
pub struct LoadedFile<'a> {
    pub uri: &'a SkillUri,
    pub files: &'a Manifest,
    pub file: &'a FileEntry,
    pub bytes: &'a [u8],
    /// Text to append to the header line.
    pub header_suffix: Option<String>,
    /// Returns instructions for obtaining the skill's directory on disk.
    pub get_disk_instructions: &'a dyn Fn() -> String,
}

impl LoadedFile<'_> {
    /// Formats the page of at most `page_size` bytes that starts at the byte `offset`, with its
    /// header. The last page of a SKILL.md also has the footer.
    pub fn format_page(&self, page_size: PageSize, offset: usize) -> ToolResult {
        let Self { uri, file, .. } = self;
        let mut header =
            format!("{} | version: {}", uri.with_path(&file.path), file.sha256.to_short_hex());
        let Some(text) = as_text(self.bytes) else {
            let size = Size(file.size);
            let instructions = (self.get_disk_instructions)();
            return Ok(format!(
                "{header}\n\nThis is a binary file of {size:#}, so it cannot be shown as text. {instructions}"
            ));
        };
        let rest = text.get(offset..).ok_or_else(|| {
            format!("Offset {offset} is no place in this file of {:#}. Use a header's next offset, or start again from 0.", Size(file.size))
        })?;
        let mut footer =
            if file.path.is_skill_md() { self.format_footer(page_size) } else { String::new() };
        let page = page_size.get_first_page(rest, footer.len());
        if page.len() < rest.len() {
            header += &format!(" | next offset: {}", offset + page.len());
            footer.clear();
        }
        header.extend(self.header_suffix.iter().flat_map(|suffix| [" | ", suffix]));
        Ok([&header, "\n\n", page, &footer].concat())
    }

    /// Returns the footer of a SKILL.md, which lists the skill's other files.
    fn format_footer(&self, page_size: PageSize) -> String {
        let other_files: Vec<&FileEntry> =
            self.files.files().iter().filter(|file| !file.path.is_skill_md()).collect();
        if other_files.is_empty() {
            return String::new();
        }
        let mut footer = format!("\n{FOOTER_DELIMITER}");
        if other_files.iter().any(|file| is_script_or_binary(file)) {
            footer += &format!(
                "This skill has scripts or binary files. {}\n",
                (self.get_disk_instructions)()
            );
        }
        footer += "Its other files, to load only when the text above points to them:";
        let list = format_uri_lines(self.uri, other_files.iter().map(|file| &file.path));
        if page_size.can_hold(&list) {
            return footer + &list;
        }
        // The full list is too long, so list only the top level. Loading a directory lists its
        // files.
        let top_level_paths = other_files
            .iter()
            .filter_map(|file| file.path.as_str().split('/').next()?.parse().ok());
        footer + &format_uri_lines(self.uri, &top_level_paths.collect::<BTreeSet<FilePath>>())
    }
}

/// Lists the entries of `files` under the directory `path`. Fails with suggestions if there are
/// none.
pub fn list_directory(uri: &SkillUri, files: &Manifest, path: &FilePath) -> ToolResult {
    match files.list_directory(path) {
        [] => Err(not_found::format_file_not_found(uri, files, path)),
        entries => Ok(format!(
            "{} | a folder\n\nIts files:{}",
            uri.with_path(path),
            format_uri_lines(uri, entries.iter().map(|file| &file.path))
        )),
    }
}

/// Returns whether `file` is a script or a binary file. It uses only the manifest entry, so that
/// loading a SKILL.md reads no other file.
fn is_script_or_binary(file: &FileEntry) -> bool {
    let is_script = file
        .path
        .extension()
        .is_some_and(|extension| SCRIPT_EXTENSIONS.contains(&extension.as_str()));
    let is_binary =
        mime_guess::from_path(file.path.as_str()).first_raw().is_some_and(|media_type| {
            !media_type.starts_with("text/")
                && !["json", "xml", "yaml", "sql"].iter().any(|suffix| media_type.ends_with(suffix))
        });
    file.executable || is_script || is_binary
}

fn format_uri_lines<'a>(uri: &SkillUri, paths: impl IntoIterator<Item = &'a FilePath>) -> String {
    paths.into_iter().map(|path| format!("\n{}", uri.with_path(path))).collect()
}
