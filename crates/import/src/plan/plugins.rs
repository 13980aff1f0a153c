//! Reads the manifests of Claude Code plugins, which group skills and decide which of several skills
//! with one name is preferred.

use std::collections::{BTreeMap, HashMap};

use futures::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::Value;
use skillshelf_format::{Count, sanitize_line};

use super::manifests::read_manifest;
use crate::{
    Error, Source,
    listing::{join_path, normalize_path, split_path},
};

const MARKETPLACE_MANIFEST: &str = ".claude-plugin/marketplace.json";
const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";
/// The limit on plugin manifests that are read. Further plugins are known only from the marketplace.
const MAX_PLUGIN_MANIFESTS: usize = 200;
const MAX_CONCURRENT_READS: usize = 16;

#[derive(Deserialize)]
struct Marketplace {
    #[serde(default)]
    metadata: Value,
    /// Each entry is parsed separately, so that an invalid one does not affect the others.
    plugins: Vec<Value>,
}

/// A marketplace entry, or the manifest of a plugin.
#[derive(Deserialize)]
struct Plugin {
    name: String,
    /// A directory path, or an object that refers to another repository.
    #[serde(default)]
    source: Value,
    skills: Option<Paths>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Paths {
    One(String),
    Many(Vec<String>),
}

impl Plugin {
    fn list_skill_paths(&self) -> &[String] {
        match &self.skills {
            Some(Paths::One(path)) => std::slice::from_ref(path),
            Some(Paths::Many(paths)) => paths,
            None => &[],
        }
    }
}

/// The directories from which plugins load skills, each mapped to the first plugin that lists it.
#[derive(Default)]
pub(super) struct Plugins {
    /// Plugin names, keyed by a directory that is a skill or whose subdirectories are skills.
    by_skills_directory: HashMap<String, String>,
    /// Plugin names, keyed by the plugin's root directory, which can itself contain a SKILL.md.
    by_root: HashMap<String, String>,
}

impl Plugins {
    pub async fn read(source: &mut Source) -> Result<Self, Error> {
        let entries = read_marketplace(source).await?;
        let mut manifests = read_plugin_manifests(source).await?;
        let mut plugins = Self::default();
        for (root, entry) in &entries {
            // Several entries can share the marketplace's root directory. If such an entry lists
            // `skills`, the default layout does not apply to it.
            let uses_default_layout = *root != source.scope || entry.skills.is_none();
            let manifest_paths = manifests.get(root).map_or(&[][..], Plugin::list_skill_paths);
            plugins.add_plugin(
                root,
                &entry.name,
                &[entry.list_skill_paths(), manifest_paths].concat(),
                uses_default_layout,
            );
        }
        entries.iter().for_each(|(root, _)| _ = manifests.remove(root));
        for (root, manifest) in &manifests {
            plugins.add_plugin(root, &manifest.name, manifest.list_skill_paths(), true);
        }
        Ok(plugins)
    }

    /// Adds the plugin `name` at `root`, which loads skills from `paths`. If `uses_default_layout` is
    /// true, it also loads them from `root/skills` and from `root` itself.
    fn add_plugin(&mut self, root: &str, name: &str, paths: &[String], uses_default_layout: bool) {
        let paths = paths.iter().map(String::as_str).chain(uses_default_layout.then_some("skills"));
        for directory in paths.filter_map(|path| normalize_path(&join_path(root, path))) {
            self.by_skills_directory.entry(directory).or_insert_with(|| sanitize_line(name));
        }
        if uses_default_layout {
            self.by_root.entry(root.to_owned()).or_insert_with(|| sanitize_line(name));
        }
    }

    /// Returns the name of the plugin that loads the skill in `directory`.
    pub fn find_plugin(&self, directory: &str) -> Option<&str> {
        let listed = [directory, split_path(directory).0]
            .into_iter()
            .find_map(|directory| self.by_skills_directory.get(directory));
        listed.or(self.by_root.get(directory)).map(String::as_str)
    }
}

/// Returns the marketplace's plugins that are in `source`, each with its root directory.
async fn read_marketplace(source: &mut Source) -> Result<Vec<(String, Plugin)>, Error> {
    let path = join_path(&source.scope, MARKETPLACE_MANIFEST);
    let marketplace = read_manifest::<Marketplace>(source, &path).await?.transpose();
    let Ok(Some(marketplace)) = marketplace.map_err(|message| source.add_note(message)) else {
        return Ok(Vec::new());
    };

    let plugin_root = marketplace.metadata["pluginRoot"].as_str().unwrap_or_default();
    let mut plugins = Vec::new();
    let mut invalid_count = 0;
    let mut remote_count = 0;
    for entry in marketplace.plugins {
        let Ok(plugin) = serde_json::from_value::<Plugin>(entry) else {
            invalid_count += 1;
            continue;
        };
        let root = match &plugin.source {
            Value::String(name) if !name.contains('/') && name != "." => {
                join_path(plugin_root, name)
            }
            Value::String(path) => path.clone(),
            Value::Null => String::new(),
            _ => {
                remote_count += 1;
                continue;
            }
        };
        plugins.extend(normalize_path(&join_path(&source.scope, &root)).map(|root| (root, plugin)));
    }
    if invalid_count > 0 {
        source.add_note(format!(
            "{path} has {}, which were ignored.",
            Count::pluralize(invalid_count, "invalid plugin")
        ));
    }
    if remote_count > 0 {
        let plugins = Count::pluralize(remote_count, "plugin");
        source.add_note(format!("{path} lists {plugins} from elsewhere. To get their skills, import their own repositories."));
    }
    Ok(plugins)
}

/// Returns the plugin manifests in the scope of `source`, keyed by the plugin's root directory.
async fn read_plugin_manifests(source: &mut Source) -> Result<BTreeMap<String, Plugin>, Error> {
    let paths = source.listing.iter_directory(&source.scope).map(|(path, _)| path);
    let roots = paths.filter_map(|path| path.strip_suffix(PLUGIN_MANIFEST));
    let roots =
        roots.filter(|root| root.is_empty() || root.ends_with('/')).take(MAX_PLUGIN_MANIFESTS);
    let read_plugin = async |root: &str| {
        let root = root.trim_end_matches('/').to_owned();
        Ok::<_, Error>((
            read_manifest::<Plugin>(source, &join_path(&root, PLUGIN_MANIFEST)).await?,
            root,
        ))
    };
    let reads = Vec::from_iter(roots.map(read_plugin));
    let results: Vec<_> = stream::iter(reads).buffered(MAX_CONCURRENT_READS).try_collect().await?;

    let mut manifests = BTreeMap::new();
    for (result, root) in results {
        match result {
            Some(Ok(manifest)) => _ = manifests.insert(root, manifest),
            Some(Err(message)) => source.add_note(message),
            None => {}
        }
    }
    Ok(manifests)
}
