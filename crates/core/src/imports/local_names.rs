//! Recognizes imported skills that were renamed in the workspace.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use skillshelf_format::Name;

use crate::{
    auth::AuthContext,
    catalog::{Catalog, Skill},
};

/// Returns the names that the workspace of `context` has given to skills from `repository`, keyed
/// by directory.
pub fn list_local_names(
    catalog: &Catalog,
    context: &AuthContext,
    repository: &str,
) -> BTreeMap<String, Name> {
    let mut skills = Vec::from_iter(catalog.skills().filter(|skill| skill.is_owned_by(context)));
    // If several skills come from one directory, the oldest is inserted last, so the map has its
    // name.
    skills.sort_by_key(|skill| Reverse(skill.id));
    let to_entry = |skill: &Arc<Skill>| {
        let source =
            skill.metadata.source.as_ref().filter(|source| source.repository == repository)?;
        Some((source.path.clone(), skill.name().clone()))
    };
    skills.into_iter().filter_map(to_entry).collect()
}
