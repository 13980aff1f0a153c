//! Determines which directories of a source are skills.

use std::collections::BTreeMap;

use skillshelf_api_types::{SkipCode, SkippedEntry};
use skillshelf_format::{EXTERNAL_DIRECTORY, ExclusionReason, Limits, Name, SKILL_MD, strip_bom};

use super::{
    manifests::{self, DeclaredSkill},
    plugins::Plugins,
    symlinks::{self, LinkTarget},
};
use crate::{
    Error, Source,
    listing::{EntryKind, join_path, normalize_path, split_path, strip_directory},
};

const FIXTURE_DIRECTORIES: [&str; 9] = [
    "test",
    "tests",
    "__tests__",
    "testdata",
    "test-data",
    "fixture",
    "fixtures",
    "__fixtures__",
    "test-fixtures",
];

/// A skill directory that was found in the listing.
#[derive(Clone)]
pub(super) struct DiscoveredSkill {
    /// The path of the skill's SKILL.md, in the source's letter case.
    pub skill_md: String,
    /// The name to use if the frontmatter has none.
    pub default_name: Option<Name>,
    pub plugin: Option<String>,
    pub is_fixture: bool,
    /// Whether it is a test fixture of an enclosing skill, and so also part of that skill's files.
    pub is_embedded: bool,
    /// Whether the skill is imported by default. A skill outside the source's scope, or one that
    /// the manifest omits, is imported only if it is selected by path.
    pub is_in_scope: bool,
}

/// Returns every skill in `source`, keyed by directory.
pub(super) async fn discover_skills(
    source: &mut Source,
) -> Result<BTreeMap<String, DiscoveredSkill>, Error> {
    if !source.exported_skills.is_empty() {
        let mut skills = find_by_skill_md(source, &Plugins::default());
        skills.retain(|directory, _| source.exported_skills.contains_key(directory));
        return Ok(skills);
    }
    if source.listing.get(&source.scope).is_some()
        && let LinkTarget::Directory(resolved_path) =
            symlinks::resolve_symlink(source, &source.scope).await?
    {
        source.scope = resolved_path;
    }
    let plugins = Plugins::read(source).await?;
    let mut skills = find_by_skill_md(source, &plugins);
    remove_plain_documents(source, &mut skills).await?;
    mark_embedded_fixtures(&mut skills);
    match manifests::read_declared_skills(source).await? {
        Some((manifest, declared)) => Ok(apply_manifest(source, skills, manifest, declared)),
        None => include_linked_skills(source, &mut skills).await.map(|()| skills),
    }
}

fn find_by_skill_md(source: &Source, plugins: &Plugins) -> BTreeMap<String, DiscoveredSkill> {
    let mut skills = BTreeMap::new();
    for (path, entry) in source.listing.iter_directory("") {
        let (directory, file_name) = split_path(path);
        if !file_name.eq_ignore_ascii_case(SKILL_MD)
            || entry.kind == EntryKind::Submodule
            || directory.split('/').any(|component| component == EXTERNAL_DIRECTORY)
        {
            continue;
        }
        let scoped_path = strip_directory(&source.scope, directory);
        let parent = split_path(scoped_path.unwrap_or(directory)).0;
        if ExclusionReason::from_path(&join_path(scoped_path.unwrap_or(directory), SKILL_MD))
            .is_none()
        {
            // Uppercase sorts first, so `SKILL.md` takes precedence over other spellings.
            skills.entry(directory.to_owned()).or_insert_with(|| DiscoveredSkill {
                skill_md: path.to_owned(),
                default_name: Name::slugify(source.get_directory_name(directory)),
                plugin: plugins.find_plugin(directory).map(str::to_owned),
                is_fixture: parent
                    .split('/')
                    .any(|component| FIXTURE_DIRECTORIES.contains(&component)),
                is_embedded: false,
                is_in_scope: scoped_path
                    .is_some_and(|rest| rest.is_empty() || !source.is_single_skill),
            });
        }
    }
    skills
}

/// Marks each of `skills` that is in a fixture directory of the skill that encloses it.
fn mark_embedded_fixtures(skills: &mut BTreeMap<String, DiscoveredSkill>) {
    let is_embedded = |directory: &&String| {
        let outer = super::find_enclosing_skill(skills, directory).map(|(outer, _)| outer);
        let relative_path =
            outer.and_then(|outer| strip_directory(outer, directory)).unwrap_or_default();
        split_path(relative_path)
            .0
            .split('/')
            .any(|component| FIXTURE_DIRECTORIES.contains(&component))
    };
    for directory in Vec::from_iter(skills.keys().filter(is_embedded).cloned()) {
        skills.entry(directory).and_modify(|skill| skill.is_embedded = true);
    }
}

/// Removes from `skills` each nested `skill.md` that has no frontmatter, because it is an ordinary
/// document of the enclosing skill.
async fn remove_plain_documents(
    source: &Source,
    skills: &mut BTreeMap<String, DiscoveredSkill>,
) -> Result<(), Error> {
    let is_ambiguous = |(directory, skill): &(&String, &DiscoveredSkill)| {
        let is_small = source.listing.0[&skill.skill_md].size <= Limits::STANDARD.skill_md_bytes;
        !skill.skill_md.ends_with(SKILL_MD)
            && !directory.is_empty()
            && is_small
            && super::find_enclosing_skill(skills, directory).is_some()
    };
    let ambiguous_paths: Vec<_> =
        skills.iter().filter(is_ambiguous).map(|(_, skill)| skill.skill_md.clone()).collect();
    for path in ambiguous_paths {
        let text = source.read(&path).await?;
        if !strip_bom(&String::from_utf8_lossy(&text)).trim_start().starts_with("---") {
            skills.remove(split_path(&path).0);
        }
    }
    Ok(())
}

/// Returns the discovered skills in `unlisted`, and marks each one that is not in `declared` as out
/// of scope. `declared` holds the entries of the file `manifest`. An undeclared SKILL.md inside a
/// declared skill is an ordinary file of that skill.
fn apply_manifest(
    source: &mut Source,
    mut unlisted: BTreeMap<String, DiscoveredSkill>,
    manifest: &str,
    declared: Vec<DeclaredSkill>,
) -> BTreeMap<String, DiscoveredSkill> {
    let mut skills = BTreeMap::new();
    for DeclaredSkill { id, path } in declared {
        let directory = normalize_path(&path)
            .and_then(|path| normalize_path(&join_path(&source.base, &path)))
            .map(|path| {
                let (directory, file_name) = split_path(&path);
                if file_name.eq_ignore_ascii_case(SKILL_MD) { directory.to_owned() } else { path }
            });
        if let Some((directory, skill)) =
            directory.as_ref().and_then(|directory| unlisted.remove_entry(directory))
        {
            let default_name = id.as_deref().and_then(Name::slugify).or(skill.default_name);
            skills.insert(
                directory,
                DiscoveredSkill { default_name, is_fixture: false, is_embedded: false, ..skill },
            );
        } else if directory.is_none_or(|directory| {
            !skills.contains_key(&directory) && strip_directory(&source.scope, &directory).is_some()
        }) {
            let reason = format!("{manifest} lists it, but there is no SKILL.md there.");
            source.skipped.push(SkippedEntry::for_skill(&path, SkipCode::NotFound, reason));
        }
    }
    // An import URL that names a skill's directory selects that skill, even if the manifest omits
    // it.
    if source.scope != source.base {
        skills.extend(unlisted.remove_entry(&source.scope));
    }
    unlisted.retain(|directory, _| super::find_enclosing_skill(&skills, directory).is_none());
    for (directory, skill) in unlisted {
        if skill.is_in_scope {
            let reason = format!("{manifest} decides what is a skill here, and does not list it.");
            source.skipped.push(SkippedEntry::for_skill(
                &directory,
                SkipCode::NotInManifest,
                reason,
            ));
        }
        skills.insert(directory, DiscoveredSkill { is_in_scope: false, ..skill });
    }
    skills
}

/// Marks the `skills` that a symlink in the scope points to as in scope. A directory such as
/// `.claude/skills` often contains only symlinks.
async fn include_linked_skills(
    source: &Source,
    skills: &mut BTreeMap<String, DiscoveredSkill>,
) -> Result<(), Error> {
    if skills.values().all(|skill| skill.is_in_scope) {
        return Ok(());
    }
    for (path, entry) in source.listing.iter_directory(&source.scope) {
        let is_inside_skill =
            super::find_enclosing_skill(skills, path).is_some_and(|(_, skill)| skill.is_in_scope);
        if entry.kind == EntryKind::Symlink
            && !is_inside_skill
            && let LinkTarget::Directory(resolved_path) =
                symlinks::resolve_symlink(source, path).await?
        {
            let linked_skills = skills
                .iter_mut()
                .filter(|(directory, _)| strip_directory(&resolved_path, directory).is_some());
            linked_skills.for_each(|(_, skill)| skill.is_in_scope = true);
        }
    }
    Ok(())
}
