//! Downloads a model from Hugging Face.
//!
//! The `hf-hub` crate is not used: it requires the Xet client, which adds a C build, and its cache
//! layout differs from that of the models in existing data directories.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use reqwest::StatusCode;
use url::Url;

use super::{CONFIG_FILE, POOLING_FILE, TOKENIZER_FILE, WEIGHT_FILES};

const READ_TIMEOUT: Duration = Duration::from_secs(120);

/// Downloads the model `name` from `hub_url` into `cache_directory`, unless it is already there.
/// Returns the model's directory, which is created atomically once the download is complete.
pub async fn download_model(hub_url: &Url, name: &str, cache_directory: &Path) -> Result<PathBuf> {
    let model_directory = cache_directory.join(name.replace('/', "--"));
    if model_directory.exists() {
        return Ok(model_directory);
    }
    fs::create_dir_all(cache_directory)?;
    let http = reqwest::Client::builder().read_timeout(READ_TIMEOUT).build()?;
    let staging_directory = tempfile::tempdir_in(cache_directory)?;
    // Returns false if the model has no such file.
    let download_file = async |file: &str| {
        let mut response = http
            .get(format!("{}/{name}/resolve/main/{file}", hub_url.as_str().trim_end_matches('/')))
            .send()
            .await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(false);
        }
        response = response.error_for_status()?;
        let path = staging_directory.path().join(file);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let mut output = fs::File::create(path)?;
        while let Some(chunk) = response.chunk().await? {
            output.write_all(&chunk)?;
        }
        anyhow::Ok(output.sync_all().map(|()| true)?)
    };

    ensure!(
        download_file(TOKENIZER_FILE).await? && download_file(CONFIG_FILE).await?,
        "the model {name} does not exist, or lacks {TOKENIZER_FILE} or {CONFIG_FILE}"
    );
    download_file(POOLING_FILE).await?;
    let mut has_weights = false;
    for file in WEIGHT_FILES {
        has_weights = has_weights || download_file(file).await?;
    }
    ensure!(has_weights, "{name} has none of {}", WEIGHT_FILES.join(", "));
    match fs::rename(staging_directory.path(), &model_directory) {
        // Another replica completed the same download first.
        Err(_) if model_directory.exists() => Ok(model_directory),
        result => Ok(result.map(|()| model_directory)?),
    }
}
