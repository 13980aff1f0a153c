use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A separate FIFO semaphore for each key, so that the holders of one key never delay another.
pub struct KeyedSemaphore<K> {
    capacity: u32,
    semaphores: Mutex<HashMap<K, Weak<Semaphore>>>,
}

impl<K: Eq + Hash> KeyedSemaphore<K> {
    /// Creates a semaphore with `capacity` permits for each key.
    pub fn new(capacity: u32) -> Self {
        Self { capacity, semaphores: Mutex::default() }
    }

    /// Waits for `permit_count` permits of `key`, or for all of them if it exceeds the capacity.
    pub async fn acquire(&self, key: K, permit_count: u64) -> OwnedSemaphorePermit {
        let permit = self.get_semaphore(key).acquire_many_owned(self.clamp_count(permit_count));
        permit.await.expect("the semaphore is never closed")
    }

    /// Acquires permits like [`Self::acquire`], but returns `None` instead of waiting.
    pub fn try_acquire(&self, key: K, permit_count: u64) -> Option<OwnedSemaphorePermit> {
        self.get_semaphore(key).try_acquire_many_owned(self.clamp_count(permit_count)).ok()
    }

    fn clamp_count(&self, permit_count: u64) -> u32 {
        permit_count.min(self.capacity.into()) as u32
    }

    fn get_semaphore(&self, key: K) -> Arc<Semaphore> {
        let mut semaphores = self.semaphores.lock();
        if let Some(semaphore) = semaphores.get(&key).and_then(Weak::upgrade) {
            return semaphore;
        }
        if semaphores.len() == semaphores.capacity() {
            semaphores.retain(|_, semaphore| semaphore.strong_count() > 0);
        }
        let semaphore = Arc::new(Semaphore::new(self.capacity as usize));
        semaphores.insert(key, Arc::downgrade(&semaphore));
        semaphore
    }
}
