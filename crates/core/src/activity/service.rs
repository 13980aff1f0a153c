use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use jiff::Timestamp;
use skillshelf_api_types::{
    AccountRole, ErrorCode, EventQuery, Events, Role, SkillLoadCounts, USAGE_DAYS, Usage,
    WorkspaceVersion,
};
use skillshelf_db::{Database, EventId};

use super::queries;
use crate::{
    auth::{Access, permission::ReadMetadata},
    catalog::CatalogService,
    error::{Error, Result},
    usage::{UsageCounter, to_day_number},
};

const EVENTS_PER_PAGE: usize = 50;
const MAX_LISTED_EMPTY_SEARCHES: i64 = 50;

pub struct ActivityService {
    pub(crate) database: Database,
    pub(crate) catalog: Arc<CatalogService>,
    pub(crate) usage: Arc<UsageCounter>,
}

impl ActivityService {
    /// Returns a page of the workspace's events. An admin also gets the account's events.
    pub async fn list_events(
        &self,
        access: &Access<ReadMetadata>,
        query: &EventQuery,
    ) -> Result<Events> {
        let caller = &access.caller;
        let account_id = (caller.account_role >= AccountRole::Admin).then_some(caller.account_id);
        let before =
            query.before.as_deref().map(str::parse::<EventId>).transpose().map_err(|_| {
                Error::new(ErrorCode::MalformedRequest, "`before` must be the id of an event.")
            })?;
        let limit = EVENTS_PER_PAGE as i64 + 1;
        let mut events = queries::select_events(access.workspace.id, account_id, before, limit)
            .fetch_all(&self.database)
            .await?;
        let has_more = events.len() > EVENTS_PER_PAGE;
        events.truncate(EVENTS_PER_PAGE);
        Ok(Events { events, has_more })
    }

    /// Returns the counter that open pages poll to detect a change in the workspace.
    pub async fn get_workspace_version(
        &self,
        access: &Access<ReadMetadata>,
    ) -> Result<WorkspaceVersion> {
        let row = queries::select_workspace_version(access.workspace.id)
            .fetch_one(&self.database)
            .await?;
        Ok(WorkspaceVersion {
            event_sequence: row.change_count,
            open_proposal_count: (access.role == Role::Manager).then_some(row.open_proposal_count),
        })
    }

    /// Returns the workspace's usage over the last [`USAGE_DAYS`] days.
    pub async fn get_usage(&self, access: &Access<ReadMetadata>) -> Result<Usage> {
        self.usage.flush().await?;
        let workspace_id = access.workspace.id;
        let first_day = to_day_number(Timestamp::now()) + 1 - USAGE_DAYS as i64;
        let mut counts_by_skill = HashMap::new();
        for row in
            queries::select_load_counts(workspace_id, first_day).fetch_all(&self.database).await?
        {
            let counts = counts_by_skill.entry(row.skill_id).or_insert_with(|| vec![0; USAGE_DAYS]);
            // Another replica's clock may be ahead of this one's.
            let day_index = ((row.day - first_day) as usize).min(USAGE_DAYS - 1);
            counts[day_index] += row.count;
        }

        let mut loads = Vec::new();
        let mut unused = Vec::new();
        for skill in self.catalog.get_catalog(access).await?.skills() {
            let name = skill.name().clone();
            match counts_by_skill.remove(&skill.id) {
                Some(daily) => loads.push(SkillLoadCounts { name, daily }),
                None => unused.push(name),
            }
        }
        loads.sort_by_cached_key(|skill| Reverse(skill.daily.iter().sum::<i64>()));

        let agents = queries::select_agents(workspace_id).fetch_all(&self.database).await?;
        let empty_searches =
            queries::select_empty_searches(workspace_id, MAX_LISTED_EMPTY_SEARCHES)
                .fetch_all(&self.database)
                .await?;
        Ok(Usage { loads, unused, agents, empty_searches })
    }
}
