//! Finds the new directories of skills that were moved or renamed in their repository.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use skillshelf_format::Name;

/// The fraction of lines that two SKILL.md files must have in common to count as one skill.
const MIN_SIMILARITY: f64 = 0.5;

/// A skill that the repository has removed from `directory`, or added at `directory`.
pub struct LocatedSkill {
    pub directory: String,
    pub name: Option<Name>,
    pub skill_md: Bytes,
}

/// Returns the directory in `new_skills` for each directory in `missing_skills` that has a match:
/// a skill of the same name, or else the one with the most similar SKILL.md.
pub fn match_moved_skills(
    missing_skills: &[LocatedSkill],
    new_skills: &[LocatedSkill],
) -> HashMap<String, String> {
    let new_lines = Vec::from_iter(new_skills.iter().map(collect_lines));
    let mut pairs = Vec::new();
    for missing in missing_skills {
        let old_lines = collect_lines(missing);
        for (new, new_lines) in new_skills.iter().zip(&new_lines) {
            let common_count = old_lines.intersection(new_lines).count();
            let similarity =
                2.0 * common_count as f64 / (old_lines.len() + new_lines.len()).max(1) as f64;
            let has_same_name = missing.name.is_some() && missing.name == new.name;
            if has_same_name || similarity >= MIN_SIMILARITY {
                pairs.push((
                    similarity + f64::from(has_same_name),
                    &missing.directory,
                    &new.directory,
                ));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut moves = HashMap::new();
    let mut used_directories = HashSet::new();
    for (_, old_directory, new_directory) in pairs {
        if !moves.contains_key(old_directory) && used_directories.insert(new_directory) {
            moves.insert(old_directory.clone(), new_directory.clone());
        }
    }
    moves
}

/// Returns the lines of the SKILL.md of `skill`, except blank lines, `---` and the `name:` line.
fn collect_lines(skill: &LocatedSkill) -> HashSet<&[u8]> {
    let lines = skill.skill_md.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    lines
        .filter(|line| !line.is_empty() && *line != b"---" && !line.starts_with(b"name:"))
        .collect()
}
