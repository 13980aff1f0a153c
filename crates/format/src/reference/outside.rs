//! Resolves references to what is outside a skill's directory, or in a nested skill.

use super::{
    Resolver, Target,
    external::{AncestorDirectories, ExternalPath},
    resolve_components,
};
use crate::FilePath;

/// A path without a prefix into one of these directories usually names a file of the user's project.
const PROJECT_DIRECTORIES: [&str; 10] =
    ["app", "build", "config", "data", "db", "dist", "public", "src", "test", "tests"];

impl<'a> Resolver<'a> {
    /// Also resolves references to files in `ancestor_directories`, each to the path under which the
    /// file would be stored.
    pub fn with_ancestor_directories(self, ancestor_directories: AncestorDirectories<'a>) -> Self {
        Self {
            max_level: self.max_level.max(ancestor_directories.depth),
            ancestor_directories: Some(ancestor_directories),
            ..self
        }
    }

    /// Resolves `components` from the directory that is `level` levels above the skill's. Unless
    /// `may_search` is true, only what is stored in the skill is considered.
    pub(super) fn find_external(
        &self,
        level: usize,
        components: &[&str],
        may_search: bool,
    ) -> Option<Target> {
        if level > self.max_level || level == 0 && self.skill_links.is_empty() {
            return None;
        }
        let external = ExternalPath { level, path: components.join("/") };
        let path = external.to_stored_path()?;
        let is_in_ancestor_directories = || {
            let ancestor_directories = self
                .ancestor_directories
                .as_ref()
                .filter(|_| may_search && level > 0 && !components.is_empty());
            ancestor_directories
                .is_some_and(|ancestor_directories| (ancestor_directories.has_path)(&external))
        };
        if self.files.contains(path.as_str()) {
            Some(Target::File { skill: self.skill.clone(), path })
        } else if let Some(target) = self.follow_skill_link(level, components) {
            Some(target)
        } else if is_in_ancestor_directories() {
            Some(Target::File { skill: self.skill.clone(), path })
        } else {
            (!components.is_empty() && self.has_directory(path.as_str()))
                .then_some(Target::Directory(path))
        }
    }

    fn follow_skill_link(&self, level: usize, components: &[&str]) -> Option<Target> {
        (0..=components.len()).rev().filter(|_| !self.skill_links.is_empty()).find_map(|length| {
            let (directory, path) = components.split_at(length);
            let skill = self.skill_links.get(&ExternalPath { level, path: directory.join("/") })?;
            // An empty `directory` is a link to an enclosing skill, which matches every path at
            // `level`. A file that it lacks is not reported as missing, except for SKILL.md.
            let can_report_missing = !directory.is_empty() || path == [crate::SKILL_MD];
            let missing =
                can_report_missing.then(|| self.create_missing_target(Some(skill.clone())));
            self.find_target(skill, &path.join("/")).or(missing)
        })
    }

    /// Resolves `text` by trying each ancestor directory of the skill, such as the root of its
    /// plugin or repository, as the base of `${CLAUDE_PLUGIN_ROOT}/path`, `~/.claude/skills/path`,
    /// `/path` or `directory/file`.
    pub(super) fn resolve_rooted_path(&self, source_file: &FilePath, text: &str) -> Option<Target> {
        let (prefix, rest) = text.split_once('/').filter(|_| self.max_level > 0)?;
        let has_prefix = prefix.is_empty() || prefix.starts_with(['$', '{', '~']);
        let (0, components) = resolve_components("", if has_prefix { rest } else { text }) else {
            return None;
        };
        let skills_index = components.iter().position(|component| *component == "skills");
        // An install path has a hidden directory before `skills`, as in `.claude/skills/NAME/file`.
        let is_install_path =
            skills_index.is_some_and(|index| index > 0 && components[index - 1].starts_with('.'));
        let is_plugin_root = is_plugin_root_variable(prefix);

        // Any other path may name a file in the user's project, so it is searched for only if it
        // looks like a support file and appears in the skill's own Markdown.
        let is_markdown = text.ends_with(".md");
        let first_component = *components.first()?;
        let is_in_project = self
            .ancestor_directories
            .as_ref()
            .is_some_and(|ancestor_directories| ancestor_directories.is_in_project);
        let is_support_file = if is_in_project {
            is_markdown && first_component.starts_with('.')
        } else {
            is_markdown
                || !first_component.starts_with('.')
                    && !PROJECT_DIRECTORIES.contains(&first_component)
        };
        let is_support_reference = is_support_file
            && source_file.is_markdown()
            && ExternalPath::from_stored_path(source_file.as_str()).is_none()
            && !matches!(prefix, "~" | "$HOME" | "${HOME}");
        let may_search = is_plugin_root || is_install_path || is_support_reference;
        let find_at_any_level = |components: &[&str], may_search| {
            let levels = (1..=self.max_level).filter(|_| !components.is_empty());
            levels.into_iter().find_map(|level| self.find_external(level, components, may_search))
        };

        let installed_path = skills_index.map_or(&[][..], |index| &components[index + 1..]);
        let can_match_whole_path =
            components.len() > 1 || is_plugin_root || prefix.is_empty() && is_markdown;
        find_at_any_level(installed_path, may_search)
            .or_else(|| can_match_whole_path.then(|| find_at_any_level(&components, may_search))?)
            .or_else(|| {
                let (installed_name, path) =
                    installed_path.split_first().filter(|_| is_install_path)?;
                // If `installed_name` names the source's root directory, `path` is relative to it.
                let is_root_name =
                    self.ancestor_directories.as_ref().is_some_and(|ancestor_directories| {
                        ancestor_directories.root_name.starts_with(installed_name)
                    });
                find_at_any_level(path, is_root_name)
            })
    }
}

/// Returns whether `text` is a variable for the root of a plugin, such as `${CLAUDE_PLUGIN_ROOT}`.
pub(super) fn is_plugin_root_variable(text: &str) -> bool {
    is_variable_with_suffix(text, &["pluginroot", "plugindir", "extensionpath"])
}

/// Returns whether `text` is a variable whose letters, in lowercase, end with one of `suffixes`.
pub(super) fn is_variable_with_suffix(text: &str, suffixes: &[&str]) -> bool {
    text.starts_with(['{', '$']) && {
        let letters = text.replace(|c: char| !c.is_ascii_alphabetic(), "").to_ascii_lowercase();
        suffixes.iter().any(|suffix| letters.ends_with(suffix))
    }
}
