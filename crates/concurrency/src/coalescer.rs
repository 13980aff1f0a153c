use std::{
    collections::{HashMap, hash_map::Entry},
    hash::Hash,
    mem,
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::oneshot;

/// A key has an entry while its task is running. The entry holds the callers of the next fetch.
type WaitersByKey<K, V> = Arc<Mutex<HashMap<K, Vec<oneshot::Sender<V>>>>>;

/// Lets concurrent callers share one fetch of a key's value.
///
/// A caller never joins a fetch that has already started, so its result is as fresh as that of a
/// fetch of its own.
pub struct Coalescer<K, V> {
    waiters: WaitersByKey<K, V>,
}

impl<K, V> Default for Coalescer<K, V> {
    fn default() -> Self {
        Self { waiters: Arc::default() }
    }
}

impl<K: Clone + Eq + Hash + Send + 'static, V: Clone + Send + 'static> Coalescer<K, V> {
    /// Returns the value of `key` from a fetch that starts after this call does. Every caller must
    /// pass an equivalent `fetch_value`, since any caller's function may be the one that runs.
    pub async fn fetch<F: Future<Output = V> + Send>(
        &self,
        key: K,
        fetch_value: impl Fn(K) -> F + Send + 'static,
    ) -> V {
        let (sender, receiver) = oneshot::channel();
        let new_key = match self.waiters.lock().entry(key) {
            Entry::Occupied(mut entry) => {
                entry.get_mut().push(sender);
                None
            }
            Entry::Vacant(entry) => Some(entry.insert_entry(vec![sender]).key().clone()),
        };
        if let Some(key) = new_key {
            // A separate task, so that a cancelled caller does not cancel the others.
            let mut queue = Queue { waiters: Arc::clone(&self.waiters), key: Some(key) };
            tokio::spawn(async move {
                while let Some((key, senders)) = queue.take_batch() {
                    let value = fetch_value(key).await;
                    for sender in senders {
                        // This fails only if the caller was cancelled.
                        sender.send(value.clone()).ok();
                    }
                }
            });
        }
        receiver.await.expect("`fetch_value` panicked")
    }
}

/// Owns the map entry of one key. `key` is `None` once the entry has been removed.
struct Queue<K: Eq + Hash, V> {
    waiters: WaitersByKey<K, V>,
    key: Option<K>,
}

impl<K: Clone + Eq + Hash, V> Queue<K, V> {
    /// Takes the callers that are waiting, or removes the entry if there are none.
    fn take_batch(&mut self) -> Option<(K, Vec<oneshot::Sender<V>>)> {
        let mut waiters = self.waiters.lock();
        let senders = mem::take(waiters.get_mut(self.key.as_ref()?)?);
        if senders.is_empty() {
            waiters.remove(&self.key.take()?);
        }
        Some((self.key.clone()?, senders))
    }
}

impl<K: Eq + Hash, V> Drop for Queue<K, V> {
    /// Removes the entry after a panic, since later callers would otherwise wait forever.
    fn drop(&mut self) {
        if let Some(key) = &self.key {
            self.waiters.lock().remove(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use tokio::{sync::Semaphore, task::yield_now};

    use super::*;

    #[tokio::test]
    async fn callers_that_arrive_during_a_fetch_share_the_next_one() {
        static FETCH_COUNT: AtomicUsize = AtomicUsize::new(0);
        static COMPLETIONS: Semaphore = Semaphore::const_new(0);
        let coalescer = Coalescer::default();
        let fetch = || {
            coalescer.fetch("key", async |_| {
                let fetch_number = FETCH_COUNT.fetch_add(1, SeqCst) + 1;
                COMPLETIONS.acquire().await.expect("the semaphore is never closed").forget();
                fetch_number
            })
        };
        let late_callers = async {
            while FETCH_COUNT.load(SeqCst) == 0 {
                yield_now().await;
            }
            tokio::join!(fetch(), fetch(), async { COMPLETIONS.add_permits(3) })
        };

        assert_eq!(tokio::join!(fetch(), late_callers), (1, (2, 2, ())));
        assert_eq!(fetch().await, 3);
    }

    #[tokio::test]
    async fn a_panicking_fetch_does_not_block_its_key() {
        let coalescer = Arc::new(Coalescer::<&str, u8>::default());
        let shared = Arc::clone(&coalescer);
        let caller = tokio::spawn(async move { shared.fetch("key", async |_| panic!()).await });

        assert!(caller.await.is_err());
        assert_eq!(coalescer.fetch("key", async |_| 7).await, 7);
    }
}
