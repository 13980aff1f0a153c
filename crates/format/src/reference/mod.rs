//! Resolves references from a skill's file to other files and skills.
//!
//! Most references are not Markdown links. They appear in prose and in code as a relative path, a
//! bare file name, `directory/`, `./path`, `{baseDir}/path`, `.claude/skills/name/path` or
//! `../sibling/path`.

mod external;
mod outside;
mod scan;

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
};

use percent_encoding::percent_decode_str;

use self::outside::{is_plugin_root_variable, is_variable_with_suffix};
pub use self::{
    external::{AncestorDirectories, EXTERNAL_DIRECTORY, ExternalPath},
    scan::{MAX_SCANNED_BYTES, Mention, Reference},
};
use crate::{FilePath, Name, SkillUri, uri::SCHEME};

/// A path under one of these directories refers to the skill, even if the directory is absent.
const CONVENTIONAL_DIRECTORIES: [&str; 3] = ["references", "scripts", "assets"];

/// The target of a reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A file of this skill or of a sibling skill. A reference to a skill targets its SKILL.md.
    File { skill: Name, path: FilePath },
    /// A directory of this skill.
    Directory(FilePath),
    /// A target that does not exist. `sibling` is the other skill that the reference names, if any.
    Missing { sibling: Option<Name> },
}

/// The syntactic context of some text, in increasing order of confidence that it is a reference.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Context {
    /// A word in running text.
    Word,
    /// The whole content of a code span or quotation.
    Quoted,
    /// The destination of a link.
    Link,
}

/// Resolves the references in one skill's files.
pub struct Resolver<'a> {
    skill: &'a Name,
    files: BTreeSet<&'a str>,
    /// The value is `None` if several files have the name.
    path_by_file_name: HashMap<&'a str, Option<&'a FilePath>>,
    has_sibling_file: &'a dyn Fn(&Name, &FilePath) -> bool,
    /// Maps a directory of the import's source to the name of the skill that was in it. Each entry
    /// is parsed by [`ExternalPath::from_skill_link_path`].
    skill_links: HashMap<ExternalPath, Name>,
    /// The highest [`ExternalPath::level`] of any stored external file or searchable ancestor
    /// directory.
    max_level: usize,
    ancestor_directories: Option<AncestorDirectories<'a>>,
}

impl<'a> Resolver<'a> {
    /// Creates a resolver for `skill`, whose files are `paths`. `has_sibling_file` returns whether
    /// another skill exists and has a given file.
    pub fn new(
        skill: &'a Name,
        paths: impl IntoIterator<Item = &'a FilePath>,
        has_sibling_file: &'a dyn Fn(&Name, &FilePath) -> bool,
    ) -> Self {
        let mut resolver = Self {
            skill,
            files: BTreeSet::new(),
            path_by_file_name: HashMap::new(),
            has_sibling_file,
            skill_links: HashMap::new(),
            max_level: 0,
            ancestor_directories: None,
        };
        let mut external_by_file_name = HashMap::new();
        for path in paths {
            resolver.files.insert(path.as_str());
            resolver.skill_links.extend(ExternalPath::from_skill_link_path(path));
            let by_file_name = match ExternalPath::from_stored_path(path.as_str()) {
                Some(external) => {
                    resolver.max_level = resolver.max_level.max(external.level);
                    &mut external_by_file_name
                }
                None => &mut resolver.path_by_file_name,
            };
            let entry = by_file_name.entry(path.file_name());
            entry.and_modify(|unique_path| *unique_path = None).or_insert(Some(path));
        }
        for (file_name, path) in external_by_file_name {
            resolver.path_by_file_name.entry(file_name).or_insert(path);
        }
        resolver
    }

    /// Resolves `reference`, the part of a requested URI after `skill`, as if it were a link in the
    /// skill's SKILL.md. Returns `None` unless it leads to an external file or to another skill.
    pub fn resolve_uri(&self, skill: &SkillUri, reference: &str) -> Option<SkillUri> {
        match self.resolve_link(&FilePath::skill_md(), reference)? {
            Target::File { skill: name, path } if name != *self.skill => {
                Some(SkillUri::for_file(&name, &path))
            }
            Target::File { path, .. } | Target::Directory(path) => {
                ExternalPath::from_stored_path(path.as_str()).map(|_| skill.with_path(&path))
            }
            Target::Missing { .. } => None,
        }
    }

    /// Resolves the `destination` of a link in `source_file`. Returns `None` for a web URL or a
    /// bare `#anchor`.
    pub fn resolve_link(&self, source_file: &FilePath, destination: &str) -> Option<Target> {
        self.resolve(source_file, destination, Context::Link)
    }

    fn has_directory(&self, directory: &str) -> bool {
        let prefix = format!("{directory}/");
        let mut paths = self.files.range::<&str, _>(prefix.as_str()..);
        paths.next().is_some_and(|path| path.starts_with(&prefix))
    }

    fn resolve(&self, source_file: &FilePath, reference: &str, context: Context) -> Option<Target> {
        let reference = reference.split(['#', '?']).next().filter(|text| !text.is_empty())?;
        if reference.starts_with(SCHEME) {
            let uri = SkillUri::parse_reference(reference).ok()?;
            return Some(
                self.resolve_in_skill(&uri.name, uri.path.as_ref().map_or("", FilePath::as_str)),
            );
        }
        if reference.contains("://") || reference.starts_with("//") {
            return None;
        }
        let text = percent_decode_str(reference).decode_utf8().ok()?;
        let text = if text.starts_with("..\\") { text.replace('\\', "/").into() } else { text };
        if let Some(path) = strip_skill_directory_variable(&text) {
            let (escape_depth, components) = resolve_components("", path);
            let target = self.find_relative(escape_depth, &components);
            return Some(target.unwrap_or(Target::Missing { sibling: None }));
        }
        let text = strip_script_directory(&text);

        let may_be_path = context > Context::Word || text.contains(['/', '.']);
        let path_target = may_be_path.then(|| self.resolve_path(source_file, text)).flatten();
        path_target
            .or_else(|| self.resolve_skill_name(text, context))
            .or_else(|| self.resolve_missing(source_file, text, context))
    }

    fn resolve_path(&self, source_file: &FilePath, text: &str) -> Option<Target> {
        // A path may be relative to the directory of `source_file` or to the root of the skill.
        let relative = [&*get_original_directory(source_file), ""].into_iter().find_map(|base| {
            match resolve_components(base, text) {
                // A leading `/` is the remainder of `<skill-dir>/scripts/run.sh` or
                // `"$DIR"/scripts/run.sh`, so the path is relative to the root.
                (_, components)
                    if text.starts_with('/') && (components.len() < 2 || !base.is_empty()) =>
                {
                    None
                }
                (0, components) if components.is_empty() && text != "./" => None,
                (escape_depth, components) => self.find_relative(escape_depth, &components),
            }
        });
        relative
            .or_else(|| self.resolve_installed_path(text))
            .or_else(|| self.resolve_rooted_path(source_file, text))
            .or_else(|| {
                let path = self.path_by_file_name.get(text).copied().flatten()?;
                Some(Target::File { skill: self.skill.clone(), path: path.clone() })
            })
    }

    /// Resolves `components` from the directory that is `escape_depth` levels above the skill's.
    fn find_relative(&self, escape_depth: usize, components: &[&str]) -> Option<Target> {
        if escape_depth == 0 {
            let own_target = self.find_target(self.skill, &components.join("/"));
            own_target.or_else(|| self.find_external(0, components, false))
        } else {
            self.find_external(escape_depth, components, true)
                .or_else(|| self.find_by_components(components))
        }
    }

    /// Resolves `text` as `.claude/skills/name/path`, `skills/group/name/path` or `name/path`.
    fn resolve_installed_path(&self, text: &str) -> Option<Target> {
        let (_, components) = resolve_components("", text);
        match components.iter().position(|component| *component == "skills") {
            Some(skills_index) => (skills_index + 1..components.len())
                .find_map(|start| self.find_by_components(&components[start..])),
            None => self.find_by_components(&components).filter(|_| components.len() > 1),
        }
    }

    /// Resolves `text` as `plugin:name`, `/name`, or a bare skill name. Without a plugin prefix,
    /// the name must be quoted or contain a hyphen.
    fn resolve_skill_name(&self, text: &str, context: Context) -> Option<Target> {
        let (has_plugin_prefix, name) = match text.split_once(':') {
            Some((plugin, name)) => (plugin.parse::<Name>().is_ok(), name),
            None => (false, text.strip_prefix('/').unwrap_or(text)),
        };
        let is_unambiguous = has_plugin_prefix || context == Context::Quoted || name.contains('-');
        let name: Name =
            name.parse().ok().filter(|_| is_unambiguous && context != Context::Link)?;
        self.find_target(&name, "").filter(|_| name != *self.skill)
    }

    /// Returns [`Target::Missing`] if `text` is certainly a reference. Most paths that match no
    /// file belong to the user's project, and return `None`.
    fn resolve_missing(
        &self,
        source_file: &FilePath,
        text: &str,
        context: Context,
    ) -> Option<Target> {
        if text.contains(':') {
            return None;
        }
        let directory = get_original_directory(source_file);
        let (escape_depth, components) = resolve_components(&directory, text);
        let is_literal = !text.contains(['{', '$', '~']) && !text.starts_with('/');
        let has_extension = components.last().is_some_and(|name| name.contains('.'));
        let is_in_skill_directory =
            text.trim_start_matches("./").split_once('/').is_some_and(|(first_component, _)| {
                self.has_directory(first_component)
                    || CONVENTIONAL_DIRECTORIES.contains(&first_component)
            });
        let is_relative_markdown =
            text.ends_with(".md") && (escape_depth > 0 || text.starts_with("./"));

        let is_plugin_file = text.split_once('/').is_some_and(|(prefix, path)| {
            is_plugin_root_variable(prefix) && has_extension && !path.contains(['{', '$'])
        });

        let is_reference = context == Context::Link
            || is_plugin_file
            || is_literal && (is_in_skill_directory && has_extension || is_relative_markdown);
        let sibling = components.first().filter(|_| escape_depth == 1 && components.len() > 1);
        is_reference.then(|| self.create_missing_target(sibling.and_then(|name| name.parse().ok())))
    }

    fn resolve_in_skill(&self, skill: &Name, path: &str) -> Target {
        self.find_target(skill, path)
            .unwrap_or_else(|| self.create_missing_target(Some(skill.clone())))
    }

    fn create_missing_target(&self, skill: Option<Name>) -> Target {
        Target::Missing { sibling: skill.filter(|skill| skill != self.skill) }
    }

    /// Resolves `components`, which are a skill name followed by a path within that skill.
    fn find_by_components(&self, components: &[&str]) -> Option<Target> {
        let (name, path) = components.split_first()?;
        self.find_target(&name.parse().ok()?, &path.join("/"))
    }

    /// Returns the target for `path` in `skill`, if it exists. An empty `path` means SKILL.md.
    fn find_target(&self, skill: &Name, path: &str) -> Option<Target> {
        let path = if path.is_empty() { FilePath::skill_md() } else { path.parse().ok()? };
        let is_own = skill == self.skill;
        if is_own && self.has_directory(path.as_str()) {
            return Some(Target::Directory(path));
        }
        let exists = if is_own {
            self.files.contains(path.as_str())
        } else {
            (self.has_sibling_file)(skill, &path)
        };
        exists.then(|| Target::File { skill: skill.clone(), path })
    }
}

/// Returns the rest of `text` after a prefix such as `{baseDir}/`, `${CLAUDE_SKILL_DIR}/` or
/// `$SKILL_ROOT/`.
fn strip_skill_directory_variable(text: &str) -> Option<&str> {
    let (variable, path) = text.split_once('/')?;
    let is_skill_directory =
        is_variable_with_suffix(variable, &["basedir", "skilldir", "skillroot", "skillpath"]);
    (is_skill_directory && !path.contains(['{', '$'])).then_some(path)
}

/// Returns `../path` if `text` is `$SCRIPT_DIR/../path`, or is the `/../path` that follows
/// `$(dirname "$0")`. That path is relative to the script. Other text is returned unchanged.
fn strip_script_directory(text: &str) -> &str {
    match text.split_once('/') {
        Some((prefix, path))
            if (prefix.is_empty() || prefix.starts_with('$')) && path.starts_with("../") =>
        {
            path
        }
        _ => text,
    }
}

/// Returns the parent directory of `file`, relative to the skill's directory. For an external file,
/// that is its directory in the source, such as `../shared`.
fn get_original_directory(file: &FilePath) -> Cow<'_, str> {
    let external = ExternalPath::from_stored_path(file.parent());
    external.map_or(file.parent().into(), |directory| directory.to_string().into())
}

/// Resolves `path` relative to the directory `base`. Returns the number of levels by which `..`
/// escapes the root, and the remaining components.
pub(crate) fn resolve_components<'a>(base: &'a str, path: &'a str) -> (usize, Vec<&'a str>) {
    let mut escape_depth = 0;
    let mut components = Vec::new();
    for component in base.split('/').chain(path.split('/')) {
        match component {
            "" | "." => {}
            ".." => escape_depth += usize::from(components.pop().is_none()),
            _ => components.push(component),
        }
    }
    (escape_depth, components)
}
