//! Caches the [`Plan`] of each earlier commit of a repository, so that its files are listed only once.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use secrecy::SecretString;
use skillshelf_api_types::Source;
use skillshelf_import::{Error, PinnedCommit, Plan};
use tokio::sync::Mutex;

use crate::imports::runner::ImportRunner;

#[derive(PartialEq, Eq, Hash)]
struct PlanKey {
    commit: String,
    kept_paths: BTreeSet<String>,
}

pub struct CommitCache<'a> {
    runner: &'a ImportRunner,
    token: Option<SecretString>,
    /// A plan is `None` if its commit no longer exists.
    plans: Mutex<HashMap<PlanKey, Option<Arc<Plan>>>>,
}

impl<'a> CommitCache<'a> {
    /// Creates a cache for the skills of one upstream. `token` gives access to a private repository.
    pub fn new(runner: &'a ImportRunner, token: Option<SecretString>) -> Self {
        Self { runner, token, plans: Mutex::default() }
    }

    /// Returns the plan of the commit that `source` was imported from. Returns `None` if GitHub no
    /// longer has that commit, such as after a force push.
    pub async fn get_plan(&self, source: &Source) -> Result<Option<Arc<Plan>>, Error> {
        let key = PlanKey {
            commit: source.commit.clone(),
            kept_paths: source.list_kept_paths(&source.path).into_iter().collect(),
        };
        let mut plans = self.plans.lock().await;
        if let Some(plan) = plans.get(&key) {
            return Ok(plan.clone());
        }
        let pin = PinnedCommit {
            repository: source.repository.clone(),
            reference: source.reference.clone(),
            commit: source.commit.clone(),
            directory: source.base.clone(),
        };
        let plan = match self.runner.github.open(&pin.into(), self.token.clone()).await {
            Ok(files) => {
                let plan = Plan::new(files, source.keep, self.runner.writer.limits).await?;
                Some(Arc::new(plan.with_kept_paths(key.kept_paths.clone())))
            }
            Err(Error::RefOrPathNotFound { .. } | Error::RepositoryNotFound(_)) => None,
            Err(error) => return Err(error),
        };
        plans.insert(key, plan.clone());
        Ok(plan)
    }
}
