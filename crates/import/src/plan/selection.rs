//! Selects skills by directory or by name.

use std::collections::BTreeSet;

use skillshelf_api_types::{SkipCode, SkippedEntry};
use skillshelf_format::{Name, sanitize_line};

use super::{Candidate, Plan, candidate::deselect_duplicates, check_total_size};
use crate::{Error, listing::normalize_path};

impl Plan {
    /// Returns the candidates in the directories `paths`, and a report entry for each path that is
    /// not a skill.
    pub async fn load_selected_candidates(
        &self,
        paths: &[String],
    ) -> Result<(Vec<Candidate>, Vec<SkippedEntry>), Error> {
        let mut directories = BTreeSet::new();
        let mut unknown = Vec::new();
        for path in paths {
            match normalize_path(path).and_then(|directory| self.skills.get_key_value(&directory)) {
                Some((directory, _)) => _ = directories.insert(directory),
                None => unknown.push(SkippedEntry::for_skill(
                    path,
                    SkipCode::NotFound,
                    "No skill is in that folder.",
                )),
            }
        }
        let mut candidates = self.build_candidates(directories, true).await?;
        candidates.iter_mut().for_each(|candidate| candidate.deselected = None);
        deselect_duplicates(&mut candidates);
        Ok((check_total_size(candidates)?, unknown))
    }

    /// Works like [`Self::load_selected_candidates`], and also selects one skill for each of
    /// `names` from [`Self::list_scoped_directories`]. It matches the frontmatter's `name` first,
    /// and then the directory's name.
    pub async fn load_named_candidates(
        &self,
        paths: &[String],
        names: &[String],
    ) -> Result<(Vec<Candidate>, Vec<SkippedEntry>), Error> {
        let mut paths = paths.to_vec();
        let mut unknown = Vec::new();
        let mut all_candidates = None;
        for text in names {
            let name = Name::slugify(text);
            // The directory usually has the skill's name, which saves reading every other SKILL.md.
            let directories = self
                .list_scoped_directories()
                .filter(|directory| self.skills[*directory].default_name == name);
            let likely_candidates = self.build_candidates(directories.collect(), true).await?;
            let has_name = |candidate: &&Candidate| name.is_some() && candidate.name == name;
            let mut matches = Vec::from_iter(likely_candidates.iter().filter(has_name));
            if matches.is_empty() {
                if all_candidates.is_none() {
                    all_candidates = Some(
                        self.build_candidates(self.list_scoped_directories().collect(), true)
                            .await?,
                    );
                }
                matches.extend(all_candidates.iter().flatten().filter(has_name));
            }
            if matches.is_empty() && name.is_some() {
                matches.extend(&likely_candidates);
            }
            match matches.into_iter().min_by_key(|candidate| {
                (candidate.get_skipped_entry().is_some(), candidate.get_precedence())
            }) {
                Some(candidate) => paths.push(candidate.directory.clone()),
                None if self.has_skill(text) => paths.push(text.clone()),
                None => {
                    let text = sanitize_line(text);
                    unknown.push(SkippedEntry::for_skill(
                        &text,
                        SkipCode::NotFound,
                        format!("No skill there is named {text}."),
                    ));
                }
            }
        }
        let (candidates, unknown_paths) = self.load_selected_candidates(&paths).await?;
        Ok((candidates, [unknown_paths, unknown].concat()))
    }
}
