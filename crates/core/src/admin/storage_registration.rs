//! Ties a PostgreSQL database to one object store. Replicas that shared a database but not their
//! storage would each acknowledge files that the others cannot read.

use skillshelf_api_types::ErrorCode;

use super::{operator::Operator, queries};
use crate::error::{Error, Result};

impl Operator {
    /// Registers this object store with the database, or fails if a different one is registered.
    pub async fn register_storage(&self) -> Result<()> {
        if self.database.is_sqlite() {
            return Ok(());
        }
        let objects = self.blobs.objects();
        let mut transaction = self.database.begin().await?;
        // The row lock serializes servers that start together.
        match queries::lock_storage_id().fetch_one(&mut transaction).await? {
            Some(storage_id) if objects.has_storage_id(&storage_id) => Ok(()),
            Some(storage_id) => {
                let detail = format!(
                    "This database goes with other storage ({storage_id}). Give every replica the same STORAGE. If you have moved the contents here, run `skillshelf admin adopt-storage`."
                );
                Err(Error::new(ErrorCode::WrongStorage, detail))
            }
            None => {
                let storage_id = objects.create_storage_id()?;
                queries::update_storage_id(Some(&storage_id)).execute(&mut transaction).await?;
                Ok(transaction.commit().await?)
            }
        }
    }

    /// Registers this object store in place of the one that is registered.
    pub async fn adopt_storage(&self) -> Result<()> {
        queries::update_storage_id(None).execute(&self.database).await?;
        self.register_storage().await
    }
}
