//! Lists and searches the local and the remote skills, and selects hints: the skills that the
//! prompt hook suggests for a prompt.

use std::collections::{HashSet, VecDeque};

use skillshelf_api_types::{HintQuery, Skill, Skills};
use skillshelf_format::Name;
use skillshelf_search::{Document, Index, MAX_HINTS};

use super::{entry::CatalogEntry, resolver::Catalog};

pub struct SearchMatches {
    /// The best matches, best first.
    pub entries: Vec<CatalogEntry>,
    /// An estimate of the number of matches, including those that are not in `entries`.
    pub total_count: usize,
}

/// The local and the remote results of one query, each in its own order.
struct ResultLists {
    local: Vec<CatalogEntry>,
    remote: Vec<CatalogEntry>,
}

impl Catalog {
    /// Returns every skill that agents can use, sorted by name.
    pub async fn list_entries(&self) -> Vec<CatalogEntry> {
        let remote_skills = self.search_remote(None, usize::MAX).await.map(|page| page.skills);
        let local_names = self.local.skills.keys().map(Name::as_str).collect();
        let ResultLists { local, remote } =
            self.remove_shadowed(local_names, remote_skills.unwrap_or_default()).await;
        let mut entries = [local, remote].concat();
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        entries
    }

    /// Returns up to `limit` skills that match `query`.
    pub async fn search_entries(&self, query: &str, limit: usize) -> SearchMatches {
        let local_page = self.local.index.score(query).get_page(0..limit);
        let mut total_count = local_page.total - local_page.names.len();
        let mut remote_skills = Vec::new();
        if let Some(remote_page) = self.search_remote(Some(query), limit).await {
            total_count += remote_page.total.saturating_sub(remote_page.skills.len());
            remote_skills = remote_page.skills;
        }
        let lists = self.remove_shadowed(local_page.names, remote_skills).await;
        total_count += lists.local.len() + lists.remote.len();
        SearchMatches { entries: lists.interleave(query, limit), total_count }
    }

    /// Returns the skills that match `task` well enough to be suggested, except `excluded_names`.
    pub async fn get_hints(&self, task: &str, excluded_names: &[String]) -> Vec<CatalogEntry> {
        let mut scores = self.local.index.score(task);
        scores.exclude(excluded_names.iter().map(String::as_str));
        let local_names = scores.select_hints().into_iter().map(|hint| hint.name).collect();
        let remote_skills = self.fetch_remote_hints(task, excluded_names).await.unwrap_or_default();
        self.remove_shadowed(local_names, remote_skills).await.interleave(task, MAX_HINTS)
    }

    async fn search_remote(&self, query: Option<&str>, limit: usize) -> Option<Skills> {
        let session = self.remote.get_session().await?;
        self.remote.try_request(session.list_skills(query, limit)).await
    }

    async fn fetch_remote_hints(&self, task: &str, excluded: &[String]) -> Option<Vec<Skill>> {
        let session = self.remote.get_session().await?;
        let query =
            HintQuery { text: task.to_owned(), excluded_names: excluded.to_vec(), explain: false };
        let request = session.api.get_hints(&session.workspace, &query);
        let response = self.remote.try_request(request).await?;
        Some(response.hints.into_iter().map(|hint| hint.skill).collect())
    }

    /// Converts `local_names` and `remote_skills` to entries, without the skills that are disabled
    /// or shadowed. A remote skill replaces a local copy that tracks it.
    async fn remove_shadowed(
        &self,
        local_names: Vec<&str>,
        remote_skills: Vec<Skill>,
    ) -> ResultLists {
        let remote: Vec<_> = remote_skills
            .into_iter()
            .filter(|skill| skill.enabled && !self.is_shadowed(skill))
            .map(CatalogEntry::from)
            .collect();
        let remote_names: HashSet<&str> = remote.iter().map(|entry| entry.name.as_str()).collect();
        let local_names: Vec<Name> = local_names
            .into_iter()
            .filter(|name| !remote_names.contains(name))
            .filter_map(|name| Some(self.find_local_skill(name)?.name.clone()))
            .collect();
        ResultLists { local: self.resolve_entries(&local_names).await, remote }
    }

    /// Returns whether a local skill has the name of the remote `skill` and does not track it.
    fn is_shadowed(&self, skill: &Skill) -> bool {
        self.find_local_skill(skill.name.as_str()).is_some_and(|local_skill| {
            self.get_tracked_source(local_skill).is_none_or(|source| source.owner != skill.owner)
        })
    }
}

impl ResultLists {
    /// Merges the lists into one of at most `limit` entries.
    ///
    /// Scores from two indexes are not comparable, so each list keeps its own order. A temporary
    /// index of names and descriptions ranks all entries for `query`, and that ranking decides
    /// which list fills each position. After its last match, the lists alternate.
    fn interleave(self, query: &str, limit: usize) -> Vec<CatalogEntry> {
        const LOCAL: usize = 0;
        const REMOTE: usize = 1;

        let mut index = Index::default();
        for CatalogEntry { name, description, .. } in self.local.iter().chain(&self.remote) {
            index.insert(&Document { name: name.as_str(), description, ..Document::default() });
        }
        let get_list_index = |name: &str| {
            if self.remote.iter().any(|entry| entry.name.as_str() == name) { REMOTE } else { LOCAL }
        };
        let ranked: Vec<_> =
            index.score(query).get_page(0..limit).names.into_iter().map(get_list_index).collect();
        let alternating = [LOCAL, REMOTE].into_iter().cycle().take(2 * index.len());
        let mut lists = [self.local, self.remote].map(VecDeque::from);
        ranked
            .into_iter()
            .chain(alternating)
            .filter_map(|list_index| lists[list_index].pop_front())
            .take(limit)
            .collect()
    }
}
