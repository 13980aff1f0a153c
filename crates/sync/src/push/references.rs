//! Finds a local skill's references to files outside its directory, which a push does not send.

use std::{collections::HashSet, path::Path};

use skillshelf_format::{
    AncestorDirectories, ExternalPath, FilePath, Package, Reference, Resolver, SKILL_MD, Target,
    as_text, sanitize_line,
};

use crate::disk::to_slash_path;

/// The number of ancestor directories that are searched if the skill is in no git repository.
const MAX_DEPTH_WITHOUT_REPOSITORY: usize = 4;

pub struct OutsideReference {
    pub file: FilePath,
    pub line: usize,
    /// A sentence that says what the reference leads to, and what to do.
    pub message: String,
}

/// Returns the references in `package` whose target is outside `directory` and is not in another
/// skill. A repeated reference is returned only once.
pub fn list_outside_references(package: &Package, directory: &Path) -> Vec<OutsideReference> {
    let directory = directory.canonicalize().unwrap_or_else(|_| directory.to_owned());
    let find_on_disk = |external: &ExternalPath| {
        let path = directory.ancestors().nth(external.level)?.join(&external.path);
        path.exists().then_some(path)
    };
    // Search only up to the repository root, because a file above it that matches a path is
    // unrelated to the skill.
    let depth = directory.ancestors().position(|ancestor| ancestor.join(".git").exists());
    let depth = depth.unwrap_or(MAX_DEPTH_WITHOUT_REPOSITORY);
    let root_name = directory
        .ancestors()
        .nth(depth)
        .and_then(|root| root.file_name()?.to_str())
        .unwrap_or_default();
    let ancestor_directories = AncestorDirectories {
        depth,
        root_name,
        is_in_project: AncestorDirectories::is_project_directory(&to_slash_path(&directory)),
        has_path: &|external| find_on_disk(external).is_some(),
    };
    let resolver = Resolver::new(&package.name, package.manifest.paths(), &|_, _| false)
        .with_ancestor_directories(ancestor_directories);

    let mut seen_texts = HashSet::new();
    let mut references = Vec::new();
    for (file, bytes) in package
        .iter_contents()
        .filter(|(file, _)| ExternalPath::from_stored_path(file.as_str()).is_none())
    {
        for reference in resolver.list_references(file, as_text(bytes).unwrap_or_default()) {
            let is_explicit = file.is_markdown() && reference.is_explicitly_outside();
            let Reference { line, text, target } = reference;
            let problem = match target {
                Target::File { path, .. } if package.manifest.get(path.as_str()).is_none() => {
                    let Some(external) = ExternalPath::from_stored_path(path.as_str()) else {
                        continue;
                    };
                    let is_in_skill = |path: &Path| {
                        let mut ancestors = path.ancestors().take_while(|ancestor| {
                            *ancestor == directory || !directory.starts_with(ancestor)
                        });
                        ancestors.any(|ancestor| ancestor.join(SKILL_MD).is_file())
                    };
                    if find_on_disk(&external).is_none_or(|path| is_in_skill(&path)) {
                        continue;
                    }
                    "is outside the skill's folder, so a push does not send it. Move it into the folder, or use `skillshelf import` on a folder that has both"
                }
                Target::Missing { .. } if is_explicit => {
                    "leads to no file of the skill, so agents cannot load it"
                }
                _ => continue,
            };
            if seen_texts.insert(text) {
                references.push(OutsideReference {
                    file: file.clone(),
                    line,
                    message: format!("{} {problem}", sanitize_line(text)),
                });
            }
        }
    }
    references
}
