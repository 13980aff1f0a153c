//! Objects in an S3-compatible bucket.

use std::{
    error::Error,
    fs::File,
    io::{self, ErrorKind, Seek},
    time::Duration,
};

use aws_config::{
    environment::EnvironmentVariableRegionProvider, meta::region::RegionProviderChain,
    profile::ProfileFileRegionProvider, retry::RetryConfig,
};
use aws_sdk_s3::{
    Client,
    config::{RequestChecksumCalculation, ResponseChecksumValidation},
    error::{ProvideErrorMetadata, SdkError},
    primitives::ByteStream,
};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};

/// The timeout of a request, including its retries. An upload gets more time for its size.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
const MIN_UPLOAD_BYTES_PER_SECOND: u64 = 1 << 20;
const MAX_CONCURRENT_UPLOADS: usize = 16;

pub struct Bucket {
    client: Client,
    name: String,
    /// The prefix of every key. It is empty or ends in a slash.
    prefix: String,
}

impl Bucket {
    /// Connects to the bucket `name`. Fails if access is denied, but not if the bucket is
    /// unreachable, since the disk cache can serve reads until it is back.
    pub async fn open(name: String, prefix: &str) -> io::Result<Self> {
        // The SDK's default chain queries EC2 instance metadata, which delays startup outside EC2.
        let region = RegionProviderChain::first_try(EnvironmentVariableRegionProvider::new())
            .or_else(ProfileFileRegionProvider::new())
            .or_else("us-east-1");
        let retries = RetryConfig::standard().with_initial_backoff(Duration::from_millis(100));
        let shared_config =
            aws_config::from_env().region(region).retry_config(retries).load().await;
        let has_endpoint = shared_config.endpoint_url().is_some()
            || std::env::var_os("AWS_ENDPOINT_URL_S3").is_some();
        // Most other S3 implementations lack virtual-hosted buckets and the newer checksums.
        let config = aws_sdk_s3::config::Builder::from(&shared_config)
            .force_path_style(has_endpoint)
            .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
            .response_checksum_validation(ResponseChecksumValidation::WhenRequired);
        let prefix = prefix.split('/').filter(|part| !part.is_empty());
        let prefix = prefix.map(|part| format!("{part}/")).collect();
        let bucket = Self { client: Client::from_conf(config.build()), name, prefix };

        match bucket.get("absent").await {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(error),
            Err(error) => tracing::warn!("starting although the bucket is unreachable: {error}"),
            Ok(_) => {}
        }
        Ok(bucket)
    }

    pub async fn put(&self, objects: Vec<(String, Bytes)>) -> io::Result<()> {
        let total_bytes = objects.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        let put = async |(key, bytes): (String, Bytes)| {
            self.upload(&key, bytes.into(), total_bytes).await
        };
        stream::iter(objects).map(Ok).try_for_each_concurrent(MAX_CONCURRENT_UPLOADS, put).await
    }

    pub async fn put_file(&self, key: &str, mut file: File) -> io::Result<()> {
        file.rewind()?;
        let size = file.metadata()?.len();
        let body = ByteStream::read_from().file(file.into()).buffer_size(64 << 10).build().await?;
        self.upload(key, body, size).await
    }

    /// Uploads `body` to `key`. The timeout depends on `total_bytes`, the size of all concurrent uploads.
    async fn upload(&self, key: &str, body: ByteStream, total_bytes: u64) -> io::Result<()> {
        let timeout =
            REQUEST_TIMEOUT + Duration::from_secs(total_bytes / MIN_UPLOAD_BYTES_PER_SECOND);
        let request = self.client.put_object().bucket(&self.name).key(self.add_prefix(key));
        let result = with_timeout(timeout, request.body(body).send()).await?;
        result.map(drop).map_err(|error| self.convert_error(&error))
    }

    pub async fn get(&self, key: &str) -> io::Result<Option<Bytes>> {
        let Some(body) = self.download(key).await? else { return Ok(None) };
        Ok(Some(body.collect().await?.into_bytes()))
    }

    pub async fn download_file(&self, key: &str) -> io::Result<Option<File>> {
        let Some(body) = self.download(key).await? else { return Ok(None) };
        let mut file = tokio::fs::File::from_std(tempfile::tempfile()?);
        tokio::io::copy_buf(&mut body.into_async_read(), &mut file).await?;
        Ok(Some(file.into_std().await))
    }

    /// Returns the body of the object `key`. The SDK times out a body that stalls.
    async fn download(&self, key: &str) -> io::Result<Option<ByteStream>> {
        let request = self.client.get_object().bucket(&self.name).key(self.add_prefix(key));
        match with_timeout(REQUEST_TIMEOUT, request.send()).await? {
            Ok(object) => Ok(Some(object.body)),
            Err(error) if error.code() == Some("NoSuchKey") => Ok(None),
            Err(error) => Err(self.convert_error(&error)),
        }
    }

    pub async fn delete(&self, key: &str) -> io::Result<()> {
        let key = self.add_prefix(key);
        if !self.delete_version(&key, None).await? {
            return Ok(());
        }
        // The bucket is versioned, so the content is still there behind the delete marker.
        let request = self.client.list_object_versions().bucket(&self.name).prefix(&key);
        let listing = with_timeout(REQUEST_TIMEOUT, request.send())
            .await?
            .map_err(|error| self.convert_error(&error))?;
        let versions = listing.versions().iter().map(|entry| (entry.key(), entry.version_id()));
        let markers =
            listing.delete_markers().iter().map(|entry| (entry.key(), entry.version_id()));
        for (listed_key, version_id) in versions.chain(markers) {
            if listed_key == Some(&key) {
                self.delete_version(&key, version_id).await?;
            }
        }
        Ok(())
    }

    /// Deletes one version of `full_key`, and returns whether the response names a delete marker.
    async fn delete_version(&self, full_key: &str, version_id: Option<&str>) -> io::Result<bool> {
        let request = self.client.delete_object().bucket(&self.name).key(full_key);
        let request = request.set_version_id(version_id.map(str::to_owned));
        match with_timeout(REQUEST_TIMEOUT, request.send()).await? {
            Ok(response) => Ok(response.delete_marker == Some(true)),
            Err(error) if error.code() == Some("NoSuchKey") => Ok(false),
            Err(error) => Err(self.convert_error(&error)),
        }
    }

    pub fn format_url(&self) -> String {
        format!("s3://{}/{}", self.name, self.prefix)
    }

    fn add_prefix(&self, key: &str) -> String {
        format!("{}{key}", self.prefix)
    }

    fn convert_error<E: Error + ProvideErrorMetadata + 'static>(
        &self,
        error: &SdkError<E>,
    ) -> io::Error {
        let kind = match error.raw_response().map(|response| response.status().as_u16()) {
            Some(507) => ErrorKind::StorageFull,
            Some(301 | 400..=404) => ErrorKind::PermissionDenied,
            _ => ErrorKind::Other,
        };
        let causes = std::iter::successors(Some::<&dyn Error>(error), |error| (*error).source());
        let cause = match error.code() {
            Some(code) => format!("{code}: {}", error.message().unwrap_or_default()),
            None => causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
        };
        io::Error::new(kind, format!("s3://{}: {cause}", self.name))
    }
}

async fn with_timeout<T>(timeout: Duration, request: impl Future<Output = T>) -> io::Result<T> {
    let create_error =
        |_| io::Error::new(ErrorKind::TimedOut, format!("timed out after {timeout:?}"));
    // Boxed, since the SDK's futures are large and would be part of every request's future.
    tokio::time::timeout(timeout, Box::pin(request)).await.map_err(create_error)
}
