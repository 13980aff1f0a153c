//! Splits the files that the user dropped or selected into imports.

use skillshelf_format::SKILL_MD;

const ARCHIVE_EXTENSIONS: [&str; 5] = [".zip", ".skill", ".tar", ".tgz", ".tar.gz"];

/// The content of one import. Each index refers to the list of dropped paths.
#[derive(Debug, PartialEq)]
pub enum PlannedUpload {
    /// A file that is sent unchanged.
    Archive(usize),
    /// Files that are packed into a tar, each as its index and its path in the tar.
    Files {
        /// The default name of a skill at the tar's root.
        name: Option<String>,
        files: Vec<(usize, String)>,
    },
}

/// Returns the imports for the dropped `paths`.
///
/// Each top-level archive is one import, unless a SKILL.md is next to it, in which case it is a file
/// of that skill. A renamed download such as `SKILL (1).md` is a SKILL.md, and so is each
/// Markdown file of any name, if only such files and archives were dropped.
pub fn plan_uploads(paths: &[&str]) -> Vec<PlannedUpload> {
    if let [path] = paths
        && !path.contains('/')
        && !is_skill_md_variant(path)
    {
        return vec![match strip_extension(path, ".md") {
            Some(stem) => plan_skill_md(0, Some(stem.to_owned())),
            // The server detects the format from the content.
            None => PlannedUpload::Archive(0),
        }];
    }
    let exact_index = paths.iter().position(|path| path.eq_ignore_ascii_case(SKILL_MD));
    let skill_md_index =
        exact_index.or_else(|| paths.iter().position(|path| is_skill_md_variant(path)));
    let is_top_level_markdown =
        |path: &str| !path.contains('/') && strip_extension(path, ".md").is_some();
    let has_only_whole_skills = skill_md_index.is_none()
        && paths.iter().all(|path| is_top_level_markdown(path) || is_top_level_archive(path));
    let mut uploads = Vec::new();
    let mut files = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        if Some(index) == skill_md_index {
            let path = if exact_index.is_some() { path } else { SKILL_MD };
            files.push((index, path.to_owned()));
        } else if is_skill_md_variant(path) {
            uploads.push(plan_skill_md(index, None));
        } else if skill_md_index.is_none() && is_top_level_archive(path) {
            uploads.push(PlannedUpload::Archive(index));
        } else if has_only_whole_skills {
            uploads.push(plan_skill_md(index, strip_extension(path, ".md").map(str::to_owned)));
        } else {
            files.push((index, (*path).to_owned()));
        }
    }
    if let Some((_, first_path)) = files.first() {
        let directory = first_path.split_once('/').filter(|_| skill_md_index.is_none());
        let name = directory.map(|(name, _)| name.to_owned());
        uploads.insert(0, PlannedUpload::Files { name, files });
    }
    uploads
}

fn plan_skill_md(index: usize, name: Option<String>) -> PlannedUpload {
    PlannedUpload::Files { name, files: vec![(index, SKILL_MD.to_owned())] }
}

/// Returns `path` without `extension`, which is matched ignoring case.
fn strip_extension<'a>(path: &'a str, extension: &str) -> Option<&'a str> {
    let (stem, suffix) = path.split_at_checked(path.len().checked_sub(extension.len())?)?;
    suffix.eq_ignore_ascii_case(extension).then_some(stem)
}

fn is_top_level_archive(path: &str) -> bool {
    !path.contains('/')
        && ARCHIVE_EXTENSIONS.iter().any(|extension| strip_extension(path, extension).is_some())
}

/// Returns whether `path` is SKILL.md, or a name that browsers and file managers give to its copy.
fn is_skill_md_variant(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let suffix = path.strip_prefix("skill").and_then(|rest| rest.strip_suffix(".md"));
    suffix.is_some_and(|suffix| {
        let is_counter =
            |character: char| character.is_ascii_digit() || " ()-_".contains(character);
        suffix.replace("copy", "").chars().all(is_counter)
    })
}
