//! Lists and searches a workspace's skills, and selects hints: the skills that the prompt hook
//! suggests for a prompt.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use skillshelf_api_types::{
    self as api, ErrorCode, Hint, HintQuery, Hints, SemanticState, SemanticStatus, SkillQuery, Sort,
};
use skillshelf_format::Name;
use skillshelf_search::{Match, Scores, is_near_duplicate, is_vague};

use super::{
    cache::CacheComponent,
    embedder::{Embedder, QUERY_TIMEOUT},
    indexer::Indexer,
    service::CatalogService,
    skill::Skill,
    snapshot::Catalog,
};
use crate::{
    auth::{
        Access, WorkspaceRef,
        permission::{Load, ReadMetadata},
    },
    error::{Error, Result},
};

/// How long hints wait for the embedding model. A prompt hook waits only 300 ms for them.
const HINT_MODEL_TIMEOUT: Duration = Duration::from_millis(150);
/// The number of matches to consider if `HintQuery::explain` is set. It equals the default limit of
/// `searchSkills`.
const EXPLAINED_MATCH_COUNT: usize = 10;
/// The number of best matches whose descriptions are compared with a draft's.
const DUPLICATE_CANDIDATE_COUNT: usize = 3;

pub struct SearchService {
    pub(crate) catalog: Arc<CatalogService>,
    pub(crate) indexer: Arc<Indexer>,
    pub(crate) embedder: Option<Arc<Embedder>>,
}

pub struct SkillPage {
    pub skills: Vec<Arc<Skill>>,
    /// The number of skills on all pages.
    pub total: usize,
    pub semantic: Option<SemanticStatus>,
}

impl SearchService {
    /// Returns a page of skills, ranked if `query` has search text and otherwise sorted.
    pub async fn list_skills(
        &self,
        access: &Access<Load>,
        query: &SkillQuery,
    ) -> Result<SkillPage> {
        let ranks =
            query.get_rank_range().map_err(|detail| Error::new(ErrorCode::LimitTooHigh, detail))?;
        let has_origin =
            |skill: &Skill| query.origin.is_none_or(|origin| skill.metadata.origin == origin);

        let Some(text) = query.q.as_deref().filter(|text| !text.trim().is_empty()) else {
            let catalog = self.catalog.get_catalog(access).await?;
            let is_listed = |skill: &&Arc<Skill>| has_origin(skill) && skill.is_visible_to(access);
            let mut listed: Vec<_> = catalog.skills().filter(is_listed).collect();
            if query.sort == Some(Sort::Updated) {
                listed.sort_by_key(|skill| Reverse(skill.metadata.updated_at));
            }
            let total = listed.len();
            let skills = listed.into_iter().skip(ranks.start).take(ranks.len()).cloned().collect();
            return Ok(SkillPage { skills, total, semantic: None });
        };

        let is_agent = access.caller.is_agent();
        let exclude_skills = |scores: &mut Scores, catalog: &Catalog| {
            if is_agent {
                scores.exclude(catalog.disabled_names.iter().map(Name::as_str));
            }
            if query.origin.is_some() {
                let excluded = catalog.skills().filter(|skill| !has_origin(skill));
                scores.exclude(excluded.map(|skill| skill.name().as_str()));
            }
        };
        let select_page = |scores: &Scores, catalog: &Catalog| {
            let ranking = scores.get_page(ranks);
            let skills = ranking.names.iter().filter_map(|name| catalog.get(name).cloned());
            SkillPage { skills: skills.collect(), total: ranking.total, semantic: None }
        };
        let (page, semantic) = self
            .run_search(&access.workspace, text, QUERY_TIMEOUT, exclude_skills, select_page)
            .await?;
        if page.total == 0 && is_agent {
            let credential_id = access.caller.credential_id;
            self.catalog.usage.record_empty_search(access.workspace.id, credential_id, text);
        }
        Ok(SkillPage { semantic, ..page })
    }

    /// Returns the hints for `query`. Disabled skills are excluded for every caller.
    pub async fn get_hints(&self, access: &Access<Load>, query: &HintQuery) -> Result<Hints> {
        let exclude_skills = |scores: &mut Scores, catalog: &Catalog| {
            let disabled_names = catalog.disabled_names.iter().map(Name::as_str);
            scores.exclude(disabled_names.chain(query.excluded_names.iter().map(String::as_str)));
        };
        let select_hints = |scores: &Scores, catalog: &Catalog| {
            let hints = scores.select_hints();
            let mut others = Vec::new();
            if query.explain {
                others = scores.explain_matches(EXPLAINED_MATCH_COUNT);
                others.retain(|other| !hints.contains(other));
            }
            let to_hint = |matched: Match| {
                let skill = catalog.get(matched.name)?.to_summary(access);
                Some(Hint { skill, matched_words: matched.words })
            };
            [hints, others].map(|matches| matches.into_iter().filter_map(to_hint).collect())
        };
        let workspace = &access.workspace;
        let ([hints, others], semantic) = self
            .run_search(workspace, &query.text, HINT_MODEL_TIMEOUT, exclude_skills, select_hints)
            .await?;
        Ok(Hints { hints, others, semantic })
    }

    /// Returns advice on what would make the skill `name` hard to find by `description`.
    pub async fn get_description_advice(
        &self,
        access: &Access<ReadMetadata>,
        name: &str,
        description: &str,
    ) -> Result<Vec<String>> {
        let exclude_self = |scores: &mut Scores, _: &Catalog| scores.exclude([name]);
        let describe_duplicates = |scores: &Scores, catalog: &Catalog| -> Vec<String> {
            let best_names = scores.get_page(0..DUPLICATE_CANDIDATE_COUNT).names;
            let best_skills = best_names.into_iter().filter_map(|name| catalog.get(name));
            best_skills
                .filter(|other| is_near_duplicate(description, other.description()))
                .map(|other| format!("The description is nearly the same as that of {}. Say what sets this skill apart, so that an agent can choose.", other.name()))
                .collect()
        };
        let workspace = &access.workspace;
        let (mut advice, _) = self
            .run_search(
                workspace,
                description,
                HINT_MODEL_TIMEOUT,
                exclude_self,
                describe_duplicates,
            )
            .await?;
        if is_vague(name, description) {
            advice.push("The description is vague. Say what the skill does and when to use it, in the words that a task would use.".to_owned());
        }
        Ok(advice)
    }

    /// Scores the skills of `workspace` against `text`, applies `exclude_skills`, and returns the
    /// output of `select_results` with the state of semantic search.
    async fn run_search<T>(
        &self,
        workspace: &WorkspaceRef,
        text: &str,
        model_timeout: Duration,
        exclude_skills: impl FnOnce(&mut Scores, &Catalog),
        select_results: impl FnOnce(&Scores, &Catalog) -> T,
    ) -> Result<(T, Option<SemanticStatus>)> {
        api::check_query(text).map_err(|detail| Error::new(ErrorCode::QueryTooLong, detail))?;
        let cache = self.catalog.caches.get_or_insert(workspace.id);

        let mut embedded_query = None;
        let mut semantic = None;
        if let Some(embedder) = self.embedder.as_ref().filter(|_| !text.trim().is_empty()) {
            semantic = Some(match embedder.embed_query(text, model_timeout).await {
                Err(state) => SemanticStatus { state, embedded_count: 0, total: 0 },
                Ok((model, vector)) => {
                    embedded_query = Some((model, vector));
                    let catalog = self.catalog.refresh_catalog(&cache, workspace).await?;
                    let database = &self.catalog.database;
                    let status =
                        cache.vectors.refresh(database, model, workspace.id, &catalog).await?;
                    if status.state == SemanticState::Indexing {
                        embedder.vectors_missing.notify_one();
                    }
                    let byte_count = cache.vectors.estimate_bytes();
                    self.catalog.caches.update_size(&cache, CacheComponent::Vectors, byte_count);
                    status
                }
            });
        }

        let keyword_index = self.indexer.refresh_index(&cache, workspace).await?;
        let catalog = self.catalog.refresh_catalog(&cache, workspace).await?;
        let mut scores = keyword_index.index.score(text);
        exclude_skills(&mut scores, &catalog);
        if let Some((model, vector)) = embedded_query {
            cache.vectors.fuse_scores(&mut scores, model, &vector);
        }
        Ok((select_results(&scores, &catalog), semantic))
    }
}
