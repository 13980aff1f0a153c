//! Shares the scan of the disk and the server session between tool calls.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use skillshelf_sync::{
    catalog::{Catalog, Discovery, RemoteCatalog},
    disk::run_blocking,
};

use super::tool_error::format_tool_error;

const MAX_SCAN_AGE: Duration = Duration::from_secs(30);

pub struct CatalogCache {
    remote: RemoteCatalog,
    last_scan: Mutex<Option<Scan>>,
}

#[derive(Clone)]
struct Scan {
    started_at: Instant,
    discovery: Arc<Discovery>,
}

impl CatalogCache {
    /// Returns a cache that starts with the scan and the session of `catalog`.
    pub fn new(catalog: Catalog) -> Self {
        let scan = Scan { started_at: Instant::now(), discovery: catalog.local };
        Self { remote: catalog.remote, last_scan: Mutex::new(Some(scan)) }
    }

    /// Returns a catalog for one tool call, whose requests must finish within `timeout`. It scans
    /// the disk if the last scan has expired.
    pub async fn get_catalog(&self, timeout: Duration) -> Result<Catalog, String> {
        let cached_scan = self.last_scan.lock().clone();
        let discovery = match cached_scan.filter(|scan| scan.started_at.elapsed() < MAX_SCAN_AGE) {
            Some(scan) => scan.discovery,
            None => self.scan_disk().await?,
        };
        Catalog::new(discovery, self.get_remote(timeout)).map_err(format_tool_error)
    }

    /// Returns only the remote catalog, whose requests must finish within `timeout`.
    pub fn get_remote(&self, timeout: Duration) -> RemoteCatalog {
        self.remote.start_operation(timeout)
    }

    /// Makes the next tool call scan the disk.
    pub fn invalidate(&self) {
        *self.last_scan.lock() = None;
    }

    async fn scan_disk(&self) -> Result<Arc<Discovery>, String> {
        let started_at = Instant::now();
        let discovery =
            Arc::new(run_blocking(Discovery::scan_disk).await.map_err(format_tool_error)?);
        *self.last_scan.lock() = Some(Scan { started_at, discovery: Arc::clone(&discovery) });
        Ok(discovery)
    }
}
