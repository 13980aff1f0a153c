//! Uploaded archives, which are kept for a day in the object store so that any replica can reopen them.

use std::{fs::File, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use skillshelf_api_types::ErrorCode;
use skillshelf_db::{Database, UploadId};
use skillshelf_storage::ObjectStore;

use super::queries;
use crate::{
    auth::WorkspaceRef,
    error::{Error, Result},
    quota::Quota,
};

const LIFETIME: SignedDuration = SignedDuration::from_hours(24);

pub struct UploadStore {
    pub database: Database,
    pub objects: ObjectStore,
    pub quota: Arc<Quota>,
}

impl UploadStore {
    /// Stores `archive` for `workspace`, and returns its object key.
    pub async fn store(&self, workspace: &WorkspaceRef, archive: File) -> Result<String> {
        let object_key = format!("{}/uploads/{}", workspace.id, UploadId::generate());
        let size = archive.metadata()?.len();
        self.quota.add_usage(workspace.account_id, size).await?;
        queries::insert_upload(&object_key, workspace.account_id, size)
            .execute(&self.database)
            .await?;
        self.objects.put_file(object_key.clone(), archive).await?;
        Ok(object_key)
    }

    pub async fn contains(&self, object_key: &str) -> Result<bool> {
        Ok(queries::select_upload(object_key).has_rows(&self.database).await?)
    }

    pub async fn open(&self, object_key: &str) -> Result<File> {
        self.objects.open_file(object_key).await?.ok_or_else(create_source_expired_error)
    }

    pub async fn delete_expired(&self, now: Timestamp) -> Result<()> {
        let expired_keys = queries::select_uploads_created_before(now - LIFETIME);
        for object_key in expired_keys.fetch_all(&self.database).await? {
            self.delete(&object_key).await?;
        }
        Ok(())
    }

    pub async fn delete(&self, object_key: &str) -> Result<()> {
        self.objects.delete(object_key).await?;
        queries::delete_upload(object_key).execute(&self.database).await?;
        Ok(())
    }
}

pub fn create_source_expired_error() -> Error {
    let detail = "This import's source is not kept any more. Start a new import.";
    Error::new(ErrorCode::SourceExpired, detail)
}
