//! Opens the database and the object store, and wires the services together.

use std::sync::Arc;

use skillshelf_api_types::FileFilter;
use skillshelf_db::{Database, DatabaseLocation};
use skillshelf_embeddings::Source as ModelSource;
use skillshelf_format::Limits;
use skillshelf_import::GitHub;
use skillshelf_storage::{BlobStore, CacheSettings, ObjectStore, StorageLocation};

use crate::{
    accounts::AccountService,
    activity::ActivityService,
    admin::Operator,
    auth::Authorizer,
    catalog::{CatalogService, Embedder, Indexer, SearchService, WorkspaceCacheLru},
    editing::EditService,
    error::Result,
    feeds::FeedService,
    imports::{ImportRunner, ImportService, UploadStore},
    jobs::JobQueue,
    mcp_servers::McpServerService,
    memory_budget::MemoryBudget,
    quota::Quota,
    review::ReviewService,
    sessions::{PasswordHasher, SessionService},
    sharing::SharingService,
    skills::{SkillService, SkillWriter},
    tokens::TokenService,
    trash::TrashService,
    usage::UsageCounter,
    workspaces::WorkspaceService,
};

pub struct Settings {
    pub database: DatabaseLocation,
    pub storage: StorageLocation,
    /// The disk cache, which is used only with a bucket.
    pub cache: Option<CacheSettings>,
    pub limits: Limits,
    /// The file filter of an import that does not specify one.
    pub default_file_filter: FileFilter,
    pub github: GitHub,
    /// The embedding model for semantic search.
    pub model: Option<ModelSource>,
    /// The memory budget for catalogs, search indexes and cached file contents.
    pub memory_bytes: u64,
    /// The limit on the total size of one account's contents and stored uploads.
    pub max_account_bytes: u64,
    /// Whether a new proposal enqueues a job for [`Operator::run_notification_worker`].
    pub notifies_reviewers: bool,
}

/// Everything that a request handler can call.
pub struct Services {
    pub limits: Limits,
    pub authorizer: Arc<Authorizer>,
    pub memory_budget: Arc<MemoryBudget>,
    pub sessions: Arc<SessionService>,
    pub tokens: TokenService,
    pub mcp_servers: McpServerService,
    pub workspaces: WorkspaceService,
    pub accounts: AccountService,
    pub catalog: Arc<CatalogService>,
    pub search: SearchService,
    pub activity: ActivityService,
    pub skills: Arc<SkillService>,
    pub feeds: FeedService,
    pub sharing: SharingService,
    pub review: Arc<ReviewService>,
    pub editing: EditService,
    pub trash: Arc<TrashService>,
    pub imports: ImportService,
}

pub struct Installation {
    pub services: Arc<Services>,
    pub operator: Operator,
}

impl Installation {
    /// Opens the database and the object store in `settings`, and creates or migrates them as needed.
    pub async fn open(settings: Settings) -> Result<Self> {
        let limits = settings.limits;
        let blob_cache_bytes = settings.memory_bytes / 16;
        let workspace_cache_bytes = settings.memory_bytes - blob_cache_bytes;

        let database = Database::open(&settings.database).await?;
        let objects = ObjectStore::open(settings.storage).await?;
        let blobs =
            BlobStore::new(database.clone(), objects.clone(), blob_cache_bytes, settings.cache);
        let blobs = Arc::new(blobs?);
        let jobs = Arc::new(JobQueue::new(database.clone()));
        let quota = Arc::new(Quota::new(database.clone(), settings.max_account_bytes));
        let usage = Arc::new(UsageCounter::new(database.clone()));
        let authorizer = Arc::new(Authorizer::new(database.clone(), usage.clone()));
        let memory_budget = Arc::new(MemoryBudget::default());
        let password_hasher = Arc::new(PasswordHasher::default());
        let embedder = settings.model.map(|source| Arc::new(Embedder::new(source)));

        let sessions = Arc::new(SessionService {
            database: database.clone(),
            password_hasher: password_hasher.clone(),
        });
        let catalog = Arc::new(CatalogService {
            database: database.clone(),
            caches: WorkspaceCacheLru::new(workspace_cache_bytes),
            usage: usage.clone(),
        });
        let skills = Arc::new(SkillService {
            database: database.clone(),
            blobs: blobs.clone(),
            authorizer: authorizer.clone(),
            catalog: catalog.clone(),
            memory_budget: memory_budget.clone(),
        });
        let writer = Arc::new(SkillWriter {
            database: database.clone(),
            blobs: blobs.clone(),
            quota: quota.clone(),
            limits,
        });
        let review = Arc::new(ReviewService {
            database: database.clone(),
            blobs: blobs.clone(),
            skills: skills.clone(),
            writer: writer.clone(),
            notification_queue: settings.notifies_reviewers.then(|| jobs.clone()),
        });
        let trash = Arc::new(TrashService { database: database.clone(), writer: writer.clone() });
        let import_runner = Arc::new(ImportRunner {
            database: database.clone(),
            github: settings.github,
            jobs: jobs.clone(),
            memory_budget: memory_budget.clone(),
            review: review.clone(),
            skills: skills.clone(),
            writer: writer.clone(),
            uploads: UploadStore { database: database.clone(), objects, quota: quota.clone() },
            scheduler: Default::default(),
        });

        let services = Services {
            tokens: TokenService { database: database.clone() },
            mcp_servers: McpServerService { database: database.clone() },
            workspaces: WorkspaceService { database: database.clone() },
            accounts: AccountService { database: database.clone(), password_hasher },
            search: SearchService {
                catalog: catalog.clone(),
                indexer: Arc::new(Indexer::new(catalog.clone(), blobs.clone())),
                embedder: embedder.clone(),
            },
            activity: ActivityService {
                database: database.clone(),
                catalog: catalog.clone(),
                usage: usage.clone(),
            },
            feeds: FeedService::new(
                database.clone(),
                catalog.clone(),
                skills.clone(),
                memory_budget.clone(),
            ),
            sharing: SharingService { database: database.clone(), catalog: catalog.clone() },
            editing: EditService {
                catalog: catalog.clone(),
                skills: skills.clone(),
                writer,
                review: review.clone(),
            },
            imports: ImportService {
                database: database.clone(),
                catalog: catalog.clone(),
                runner: import_runner.clone(),
                default_file_filter: settings.default_file_filter,
            },
            sessions: sessions.clone(),
            review: review.clone(),
            trash: trash.clone(),
            limits,
            authorizer,
            memory_budget,
            catalog,
            skills,
        };
        let operator = Operator {
            database,
            blobs,
            jobs,
            quota,
            usage,
            embedder,
            sessions,
            review,
            trash,
            import_runner,
        };
        Ok(Self { services: Arc::new(services), operator })
    }
}
