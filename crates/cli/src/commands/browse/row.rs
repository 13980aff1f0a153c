//! A row of the picker's list, and its preview.

use std::collections::HashMap;

use skillshelf_api_types::Skill;
use skillshelf_format::{Count, Digest, Frontmatter, Name};
use skillshelf_sync::{
    catalog::{BrokenSkill, Catalog, InstalledSkill, LoadedSource},
    disk::{display_path, get_file_name},
    registry::{RegistryEntry, Upstream},
    store::Scope,
};

#[derive(Clone)]
pub enum Row {
    Installed(InstalledSkill),
    Broken(BrokenSkill),
    Remote(Box<Skill>),
    Registry(RegistryEntry),
}

/// The contents of the preview pane, from top to bottom.
pub struct Preview {
    pub details: Vec<String>,
    pub description: String,
    pub body: String,
}

/// Returns the local skills in `scope` that match `query`, best first, and then the broken ones.
/// Shadowed skills are included.
pub fn list_local_rows(catalog: &Catalog, scope: Scope, query: &str) -> Vec<Row> {
    let discovery = &catalog.local;
    let name_fragment = query.trim().to_lowercase();
    let ranked_names = discovery.index.score(query).get_page(0..discovery.index.len()).names;
    let ranks: HashMap<&str, usize> = ranked_names.into_iter().zip(0..).collect();
    let mut skills: Vec<_> = discovery
        .skills
        .values()
        .flatten()
        .filter(|skill| {
            let name = skill.name.as_str();
            skill.root.scope == scope && (ranks.contains_key(name) || name.contains(&name_fragment))
        })
        .collect();
    skills.sort_by_key(|skill| ranks.get(skill.name.as_str()).unwrap_or(&usize::MAX));
    let broken_rows = discovery
        .broken_skills
        .iter()
        .filter(|skill| skill.scope == scope)
        .map(|skill| Row::Broken(skill.clone()))
        .filter(|row| row.get_name().contains(&name_fragment));
    skills.into_iter().cloned().map(Row::Installed).chain(broken_rows).collect()
}

impl Row {
    pub fn get_name(&self) -> String {
        match self {
            Self::Installed(skill) => skill.name.to_string(),
            Self::Remote(skill) => skill.name.to_string(),
            Self::Broken(skill) => get_file_name(&skill.path).into_owned(),
            Self::Registry(entry) => entry.name.clone(),
        }
    }

    /// Returns the name and the source under which this row can be loaded in the project.
    pub fn get_load_target(&self) -> Option<(&Name, LoadedSource)> {
        match self {
            Self::Installed(skill) => {
                Some((&skill.name, LoadedSource::Directory(skill.path.clone())))
            }
            Self::Remote(skill) => Some((&skill.name, LoadedSource::Workspace)),
            Self::Broken(_) | Self::Registry(_) => None,
        }
    }

    pub fn is_loaded(&self, catalog: &Catalog) -> bool {
        self.get_load_target()
            .is_some_and(|(name, source)| catalog.loaded_skills.get(name) == Some(&source))
    }

    /// Returns the short label at the end of the row, which can be empty.
    pub fn format_badge(&self, catalog: &Catalog) -> String {
        match self {
            _ if self.is_loaded(catalog) => "loaded".to_owned(),
            Self::Broken(_) => "broken".to_owned(),
            Self::Registry(entry) => Count(entry.install_count).to_string(),
            Self::Remote(skill) if !skill.enabled => "off".to_owned(),
            _ if self.describe_shadowing_skill(catalog).is_some() => "hidden".to_owned(),
            _ => String::new(),
        }
    }

    /// Returns the row's preview. `remote_texts` has the SKILL.md files that have been fetched.
    pub fn build_preview(
        &self,
        catalog: &Catalog,
        remote_texts: &HashMap<Digest, String>,
    ) -> Preview {
        let mut preview = match self {
            Self::Installed(skill) => {
                let mut details = vec![display_path(&skill.path)];
                details.extend(describe_source(skill, catalog));
                let text = skill.read_skill_md().unwrap_or_else(|error| error.to_string());
                Preview { details, description: skill.description.clone(), body: get_body(&text) }
            }
            Self::Remote(skill) => Preview {
                details: vec![format!("{}:{}, by {}", skill.owner, skill.name, skill.updated_by)],
                description: skill.description.clone(),
                body: remote_texts.get(&skill.hash).map(|text| get_body(text)).unwrap_or_default(),
            },
            Self::Broken(skill) => Preview {
                details: vec![display_path(&skill.path)],
                description: skill.reason.clone(),
                body: String::new(),
            },
            Self::Registry(entry) => {
                let description = if entry.is_on_github() {
                    "A download shows its description and what the scan finds, and asks before it installs."
                } else {
                    "It is not on GitHub, so it cannot be downloaded."
                };
                Preview {
                    details: vec![entry.source.clone(), entry.format_install_count()],
                    description: description.to_owned(),
                    body: String::new(),
                }
            }
        };
        if let Some(skill) = self.describe_shadowing_skill(catalog) {
            preview.details.push(format!("Hidden by {skill}"));
        }
        preview
    }

    /// Describes the skill that agents get instead of this row's, if there is one.
    fn describe_shadowing_skill(&self, catalog: &Catalog) -> Option<String> {
        let (name, _) = self.get_load_target()?;
        match (self, catalog.find_local_skill(name.as_str())) {
            (Self::Installed(_), None) => Some("the workspace's".to_owned()),
            (Self::Installed(skill), Some(effective_skill)) => {
                (effective_skill.path != skill.path).then(|| display_path(&effective_skill.path))
            }
            (_, local_skill) => local_skill
                .filter(|skill| catalog.get_tracked_source(skill).is_none())
                .map(|skill| display_path(&skill.path)),
        }
    }
}

/// Describes the server or the repository from which `skill` was installed.
fn describe_source(skill: &InstalledSkill, catalog: &Catalog) -> Option<String> {
    if let Some(source) = catalog.get_source(skill) {
        return Some(format!("Pulled from {}", source.get_skill_ref(&skill.name)));
    }
    let upstream = Upstream::read(skill.get_canonical_directory())?;
    Some(format!("From {}", upstream.format_source()))
}

/// Returns the text of `skill_md` after its frontmatter.
fn get_body(skill_md: &str) -> String {
    let body_start = Frontmatter::parse(skill_md).map_or(0, |frontmatter| frontmatter.body_start);
    skill_md[body_start..].trim().to_owned()
}
