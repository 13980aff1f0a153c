use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use parking_lot::Mutex;
use skillshelf_db::{CredentialId, Database, SkillId, WorkspaceId};
use skillshelf_format::sanitize_line;

use super::queries;
use crate::error::Result;

const MAX_QUERY_CHARS: usize = 200;
/// The number of distinct queries that one credential can add to a batch.
const MAX_PENDING_QUERIES_PER_CREDENTIAL: usize = 50;
const MAX_STORED_QUERIES_PER_WORKSPACE: i64 = 1000;

pub struct UsageCounter {
    database: Database,
    pending: Mutex<PendingCounts>,
}

/// The maps are sorted, so that replicas lock rows in the same order and cannot deadlock.
#[derive(Default)]
struct PendingCounts {
    loads: BTreeMap<(WorkspaceId, SkillId), i64>,
    /// The number of searches that returned no results, by workspace and query.
    empty_searches: BTreeMap<(WorkspaceId, String), i64>,
    /// The number of keys that each credential has added to `empty_searches`.
    query_counts: HashMap<CredentialId, usize>,
    last_calls: BTreeMap<CredentialId, Timestamp>,
}

impl UsageCounter {
    pub fn new(database: Database) -> Self {
        Self { database, pending: Mutex::default() }
    }

    pub fn record_call(&self, credential_id: CredentialId) {
        self.pending.lock().last_calls.insert(credential_id, Timestamp::now());
    }

    pub fn record_load(&self, workspace_id: WorkspaceId, skill_id: SkillId) {
        *self.pending.lock().loads.entry((workspace_id, skill_id)).or_default() += 1;
    }

    pub fn record_empty_search(
        &self,
        workspace_id: WorkspaceId,
        credential_id: CredentialId,
        query: &str,
    ) {
        let key = (workspace_id, sanitize_line(query).chars().take(MAX_QUERY_CHARS).collect());
        let pending = &mut *self.pending.lock();
        let query_count = pending.query_counts.entry(credential_id).or_default();
        if let Some(count) = pending.empty_searches.get_mut(&key) {
            *count += 1;
        } else if *query_count < MAX_PENDING_QUERIES_PER_CREDENTIAL {
            *query_count += 1;
            pending.empty_searches.insert(key, 1);
        }
    }

    /// Writes the pending counts to the database.
    pub async fn flush(&self) -> Result<()> {
        let PendingCounts { loads, empty_searches, last_calls, .. } =
            std::mem::take(&mut *self.pending.lock());
        if loads.is_empty() && empty_searches.is_empty() && last_calls.is_empty() {
            return Ok(());
        }
        let now = Timestamp::now();
        let searched_workspaces: BTreeSet<_> = empty_searches.keys().map(|key| key.0).collect();

        let mut statements = Vec::new();
        for ((workspace_id, skill_id), count) in loads {
            statements.push(queries::add_loads(workspace_id, skill_id, count));
        }
        for ((workspace_id, query), count) in empty_searches {
            statements.push(queries::add_empty_searches(workspace_id, &query, count, now));
        }
        for workspace_id in searched_workspaces {
            let max_count = MAX_STORED_QUERIES_PER_WORKSPACE;
            statements.push(queries::delete_excess_empty_searches(workspace_id, max_count));
        }
        for (credential_id, called_at) in last_calls {
            statements.push(queries::update_last_call(credential_id, called_at));
        }

        let mut transaction = self.database.begin().await?;
        for statement in statements {
            statement.execute(&mut transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn delete_counts_before(&self, cutoff: Timestamp) -> Result<()> {
        queries::delete_load_counts_before(cutoff).execute(&self.database).await?;
        queries::delete_empty_searches_before(cutoff).execute(&self.database).await?;
        Ok(())
    }
}
