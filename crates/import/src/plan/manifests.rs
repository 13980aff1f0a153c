//! Reads the manifests that declare which directories are skills.

use serde::{Deserialize, de::DeserializeOwned};
use skillshelf_format::strip_bom;

use crate::{
    Error, Source,
    listing::{EntryKind, join_path, split_path},
};

/// The manifests that declare which directories are skills. The first valid one is used.
pub(crate) const AUTHORITATIVE_MANIFESTS: [&str; 2] =
    [".agentrq/plugin.json", ".muse-plugin/plugin.json"];
const MAX_MANIFEST_BYTES: u64 = 2 << 20;

#[derive(Deserialize)]
struct Plugin {
    capabilities: Capabilities,
}

#[derive(Deserialize)]
struct Capabilities {
    skills: Vec<DeclaredSkill>,
}

#[derive(Deserialize)]
pub(super) struct DeclaredSkill {
    /// The skill's name if its frontmatter has none.
    pub id: Option<String>,
    /// The path of the SKILL.md or of its directory.
    pub path: String,
}

/// Returns the path and the skills of the nearest authoritative manifest at or above the scope of
/// `source`. Sets `source.base` to the directory that the manifest applies to.
pub(super) async fn read_declared_skills(
    source: &mut Source,
) -> Result<Option<(&'static str, Vec<DeclaredSkill>)>, Error> {
    let mut directory = source.scope.clone();
    loop {
        for path in AUTHORITATIVE_MANIFESTS {
            match read_manifest::<Plugin>(source, &join_path(&directory, path)).await? {
                Some(Ok(plugin)) => {
                    source.base = directory;
                    return Ok(Some((path, plugin.capabilities.skills)));
                }
                Some(Err(message)) => source.add_note(message),
                None => {}
            }
        }
        if directory.is_empty() {
            return Ok(None);
        }
        directory = split_path(&directory).0.to_owned();
    }
}

/// Parses the manifest at `path`. Returns `None` if it is absent, and a note's message if it is invalid.
pub(super) async fn read_manifest<T: DeserializeOwned>(
    source: &Source,
    path: &str,
) -> Result<Option<Result<T, String>>, Error> {
    let Some(entry) = source.listing.get(path) else { return Ok(None) };
    let parsed = if entry.size > MAX_MANIFEST_BYTES
        || !matches!(entry.kind, EntryKind::File | EntryKind::Executable)
    {
        Err(format!(
            "it is not a plain file of at most {}",
            skillshelf_format::Size(MAX_MANIFEST_BYTES)
        ))
    } else {
        let json = source.read(path).await?;
        // Strips the BOM without decoding all of `json`, whose unknown fields may be invalid UTF-8.
        let prefix = json.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let json = &json[prefix.len() - strip_bom(prefix).len()..];
        serde_json::from_slice(json)
            .map_err(|error| skillshelf_format::sanitize_line(&error.to_string()))
    };
    Ok(Some(parsed.map_err(|cause| {
        format!("{path} was ignored, because it is not a valid manifest: {cause}.")
    })))
}
