use std::ops::RangeInclusive;

use argon2::{
    Argon2,
    password_hash::{PasswordHasher as _, PasswordVerifier, phc::PasswordHash},
};
use skillshelf_api_types::ErrorCode;
use skillshelf_concurrency::run_blocking;
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

const ALLOWED_CHAR_COUNTS: RangeInclusive<usize> = 8..=1024;
/// Argon2 uses 19 MiB for each hash.
const MAX_CONCURRENT_HASHES: usize = 4;

pub struct PasswordHasher {
    semaphore: Semaphore,
}

impl Default for PasswordHasher {
    fn default() -> Self {
        Self { semaphore: Semaphore::new(MAX_CONCURRENT_HASHES) }
    }
}

impl PasswordHasher {
    /// Validates the length of `password`, and returns its hash in PHC format.
    pub async fn hash(&self, password: String) -> Result<String> {
        let char_count = password.chars().count();
        if !ALLOWED_CHAR_COUNTS.contains(&char_count) {
            let (min, max) = ALLOWED_CHAR_COUNTS.into_inner();
            let detail = format!("The password has {char_count} characters. Use {min} to {max}.");
            return Err(Error::new(ErrorCode::InvalidPassword, detail));
        }
        let _permit = self.semaphore.acquire().await;
        Ok(run_blocking(move || compute_hash(&password)).await)
    }

    /// Returns whether `password` matches `stored_hash`. It takes equally long without a hash, so
    /// that timing does not reveal which users exist.
    pub async fn verify(&self, password: String, stored_hash: Option<String>) -> bool {
        let _permit = self.semaphore.acquire().await;
        run_blocking(move || match stored_hash.as_deref().map(PasswordHash::new) {
            Some(Ok(hash)) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            _ => {
                std::hint::black_box(compute_hash(&password));
                false
            }
        })
        .await
    }
}

fn compute_hash(password: &str) -> String {
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.expect("the default parameters accept any password").to_string()
}
