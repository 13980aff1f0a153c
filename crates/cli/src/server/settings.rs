//! The settings that `serve` and `admin` share.

use std::{
    fs::DirBuilder,
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use etcetera::BaseStrategy;
use server::PublicUrl;
use skillshelf_api_types::FileFilter;
use skillshelf_core::{
    CacheSettings, DatabaseLocation, Installation, ModelSource, StorageLocation,
};
use skillshelf_format::Limits;
use skillshelf_import::{GitHub, GitHubSettings};
use skillshelf_sync::error::error_with_hint;
use url::Url;

#[derive(Args)]
#[command(next_help_heading = "Server settings")]
pub struct Settings {
    /// The address to listen on
    #[arg(long, global = true, env = "SKILLSHELF_LISTEN", default_value = "127.0.0.1:7450", value_parser = parse_socket_address)]
    pub listen: SocketAddr,
    /// The base of links, and the only accepted Host and Origin [default: from --listen]
    #[arg(long, global = true, env = "SKILLSHELF_PUBLIC_URL")]
    public_url: Option<PublicUrl>,
    /// The folder for the SQLite file, contents and caches [default: the platform's data folder]
    #[arg(long, global = true, env = "SKILLSHELF_DATA_DIR")]
    data_dir: Option<PathBuf>,
    /// sqlite:FILE or postgres://… [default: SQLite in the data folder]
    #[arg(long, global = true, env = "SKILLSHELF_DATABASE_URL", hide_env_values = true)]
    database_url: Option<String>,
    /// A folder, or s3://bucket/prefix with the AWS_* variables [default: a folder in the data folder]
    #[arg(long, global = true, env = "SKILLSHELF_STORAGE")]
    storage: Option<String>,
    /// The size of the cache of a bucket's contents, in the data folder
    #[arg(long, global = true, env = "SKILLSHELF_CACHE_BYTES", default_value = "1GiB", value_parser = parse_byte_count)]
    cache_bytes: u64,
    /// The memory budget for search indexes and contents; past it, the least recently used are evicted
    #[arg(long, global = true, env = "SKILLSHELF_MEMORY_BYTES", default_value = "1GiB", value_parser = parse_byte_count)]
    memory_bytes: u64,

    /// A model for search by meaning: its name on Hugging Face, a folder, or an OpenAI-compatible URL [default: off]
    #[arg(long, global = true, env = "SKILLSHELF_EMBEDDINGS", hide_env_values = true)]
    embeddings: Option<String>,
    /// The model to ask that URL for
    #[arg(
        long,
        global = true,
        env = "SKILLSHELF_EMBEDDINGS_MODEL",
        default_value = "text-embedding-3-small"
    )]
    embeddings_model: String,
    /// The bearer token for that URL
    #[arg(long, global = true, env = "SKILLSHELF_EMBEDDINGS_API_KEY", hide_env_values = true)]
    embeddings_api_key: Option<String>,
    /// Where a named model is downloaded from
    #[arg(long, global = true, env = "SKILLSHELF_EMBEDDINGS_HUB", default_value = "https://huggingface.co", value_parser = parse_http_url)]
    embeddings_hub: Url,

    /// The address of the GitHub whose links are imported [default: the API's host if that is GitHub Enterprise, else https://github.com]
    #[arg(long, global = true, env = "SKILLSHELF_GITHUB_URL", value_parser = parse_http_url)]
    github_url: Option<Url>,
    /// Where GitHub's API is
    #[arg(long, global = true, env = "SKILLSHELF_GITHUB_API_URL", default_value = GitHubSettings::API_URL, value_parser = parse_http_url)]
    github_api_url: Url,
    /// Where GitHub's tarballs are
    #[arg(long, global = true, env = "SKILLSHELF_GITHUB_CODELOAD_URL", default_value = GitHubSettings::CODELOAD_URL, value_parser = parse_http_url)]
    github_codeload_url: Url,
    /// Where GitHub's single files are
    #[arg(long, global = true, env = "SKILLSHELF_GITHUB_RAW_URL", default_value = GitHubSettings::RAW_URL, value_parser = parse_http_url)]
    github_raw_url: Url,
    /// Raises GitHub's rate limit, and is never used to read a private repository
    #[arg(long, global = true, env = "SKILLSHELF_GITHUB_TOKEN", hide_env_values = true)]
    github_token: Option<String>,

    /// The set of limits that the --max settings start from
    #[arg(long, global = true, env = "SKILLSHELF_LIMITS", default_value = "standard")]
    limits: LimitsPreset,
    /// The size of a SKILL.md [default: 512 KiB; strict: 96 KiB]
    #[arg(long, global = true, env = "SKILLSHELF_MAX_SKILL_MD_BYTES", value_parser = parse_byte_count)]
    max_skill_md_bytes: Option<u64>,
    /// The size of any other file [default: 8 MiB; strict: 64 KiB]
    #[arg(long, global = true, env = "SKILLSHELF_MAX_FILE_BYTES", value_parser = parse_byte_count)]
    max_file_bytes: Option<u64>,
    /// The size of a whole skill [default: 16 MiB]
    #[arg(long, global = true, env = "SKILLSHELF_MAX_SKILL_BYTES", value_parser = parse_byte_count)]
    max_skill_bytes: Option<u64>,
    /// The number of files in a skill [default: 512; strict: 64]
    #[arg(long, global = true, env = "SKILLSHELF_MAX_FILES")]
    max_files: Option<u64>,
    /// The total size of one account's files, over all revisions, proposals and stored uploads
    #[arg(long, global = true, env = "SKILLSHELF_MAX_ACCOUNT_BYTES", default_value = "10GiB", value_parser = parse_byte_count)]
    max_account_bytes: u64,
    /// The length of a description [default: 4096; strict: 1024]
    #[arg(long, global = true, env = "SKILLSHELF_MAX_DESCRIPTION_CHARS")]
    max_description_chars: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LimitsPreset {
    /// Room for nearly every public skill
    Standard,
    /// Small skills of text only, and imports keep only what a skill refers to
    Strict,
}

impl Settings {
    pub fn resolve_public_url(&self, local_address: SocketAddr) -> PublicUrl {
        self.public_url.clone().unwrap_or_else(|| PublicUrl::from_socket_address(local_address))
    }

    /// Opens the installation. `notifies_reviewers` is whether the server has a review webhook.
    pub async fn open_installation(&self, notifies_reviewers: bool) -> Result<Installation> {
        let (preset, default_file_filter) = match self.limits {
            LimitsPreset::Standard => (Limits::STANDARD, FileFilter::All),
            LimitsPreset::Strict => (Limits::STRICT, FileFilter::Referenced),
        };
        let limits = Limits {
            skill_md_bytes: self.max_skill_md_bytes.unwrap_or(preset.skill_md_bytes),
            file_bytes: self.max_file_bytes.unwrap_or(preset.file_bytes),
            skill_bytes: self.max_skill_bytes.unwrap_or(preset.skill_bytes),
            file_count: self.max_files.unwrap_or(preset.file_count),
            description_chars: self.max_description_chars.unwrap_or(preset.description_chars),
            text_only: preset.text_only,
        };
        let github = GitHub::new(GitHubSettings {
            web_url: self.github_url.clone(),
            api_url: self.github_api_url.clone(),
            codeload_url: self.github_codeload_url.clone(),
            raw_url: self.github_raw_url.clone(),
            token: self.github_token.as_deref().filter(|token| !token.is_empty()).map(Into::into),
            timeout: GitHubSettings::TIMEOUT,
            retry_delay: GitHubSettings::RETRY_DELAY,
        })?;
        let database = self.resolve_database()?;
        let storage = self.resolve_storage()?;
        let cache = match storage {
            StorageLocation::Directory(_) => None,
            StorageLocation::Bucket { .. } => Some(CacheSettings {
                directory: self.resolve_data_dir()?.join("cache"),
                max_bytes: self.cache_bytes,
            }),
        };

        let settings = skillshelf_core::Settings {
            database,
            storage,
            cache,
            limits,
            default_file_filter,
            github,
            notifies_reviewers,
            model: self.resolve_model()?,
            memory_bytes: self.memory_bytes,
            max_account_bytes: self.max_account_bytes,
        };
        Ok(Installation::open(settings).await?)
    }

    /// Fails if `EMBEDDINGS` names a local model and this binary has no runtime for one.
    pub fn check_model_is_supported(&self) -> Result<()> {
        match self.resolve_model()? {
            Some(model) if !model.is_supported() => Err(error_with_hint(
                "the embeddings setting names a local model, but this binary was built without the local-embeddings feature",
                "add `--features local-embeddings` to `cargo install` or `cargo build`, or set it to an OpenAI-compatible URL",
            )),
            _ => Ok(()),
        }
    }

    fn resolve_model(&self) -> Result<Option<ModelSource>> {
        let value = self.embeddings.as_deref().map(str::trim);
        let Some(value) = value.filter(|value| !["", "off"].contains(value)) else {
            return Ok(None);
        };
        let is_valid_segment = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        Ok(Some(if let Ok(url) = parse_http_url(value) {
            let key = self.embeddings_api_key.as_deref().filter(|key| !key.is_empty());
            ModelSource::Endpoint {
                url,
                model: self.embeddings_model.clone(),
                api_key: key.map(Into::into),
            }
        } else if Path::new(value).is_dir() {
            ModelSource::Directory(value.into())
        } else if value.splitn(2, '/').all(is_valid_segment) {
            // The sentence-transformers library uses the same default owner.
            let owner = if value.contains('/') { "" } else { "sentence-transformers/" };
            ModelSource::Hub {
                name: format!("{owner}{value}"),
                hub_url: self.embeddings_hub.clone(),
                cache_directory: self.resolve_data_dir()?.join("models"),
            }
        } else {
            return Err(error_with_hint(
                "the embeddings setting is no folder, no http or https URL and no model's name",
                "a name looks like sentence-transformers/all-MiniLM-L6-v2",
            ));
        }))
    }

    fn resolve_database(&self) -> Result<DatabaseLocation> {
        let Some(url) = &self.database_url else {
            return Ok(DatabaseLocation::Sqlite(self.resolve_data_dir()?.join("skillshelf.db")));
        };
        match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => {
                Ok(DatabaseLocation::Postgres(url.as_str().into()))
            }
            Some(("sqlite", file)) => {
                Ok(DatabaseLocation::Sqlite(file.strip_prefix("//").unwrap_or(file).into()))
            }
            _ => bail!("the database URL must start with postgres:// or sqlite:"),
        }
    }

    fn resolve_storage(&self) -> Result<StorageLocation> {
        let Some(storage) = self.storage.as_deref().filter(|storage| !storage.is_empty()) else {
            return create_private_directory(&self.resolve_data_dir()?.join("contents"))
                .map(StorageLocation::Directory);
        };
        match storage.split_once("://") {
            None => create_private_directory(Path::new(storage)).map(StorageLocation::Directory),
            Some(("s3", path)) if path.starts_with(char::is_alphanumeric) => {
                let (name, prefix) = path.split_once('/').unwrap_or((path, ""));
                Ok(StorageLocation::Bucket { name: name.to_owned(), prefix: prefix.to_owned() })
            }
            Some(_) => Err(error_with_hint(
                "the storage must be a folder or s3://bucket/prefix",
                "an S3 server's own address goes in AWS_ENDPOINT_URL",
            )),
        }
    }

    /// Fails if the data directory does not exist. Otherwise a read-only command would create a
    /// mistyped directory and report that it has no errors.
    pub fn check_data_dir_exists(&self) -> Result<()> {
        match self.data_dir.as_ref().filter(|_| self.database_url.is_none()) {
            Some(directory) if !directory.exists() => Err(error_with_hint(
                format!("{} does not exist", directory.display()),
                "give this command the same settings as the server",
            )),
            _ => Ok(()),
        }
    }

    fn resolve_data_dir(&self) -> Result<PathBuf> {
        match &self.data_dir {
            Some(directory) => create_private_directory(directory),
            None => create_private_directory(
                &etcetera::choose_base_strategy()?.data_dir().join("skillshelf"),
            ),
        }
    }
}

/// Creates `directory` with permissions for its owner only, and returns its path.
pub fn create_private_directory(directory: &Path) -> Result<PathBuf> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(directory)
        .with_context(|| format!("could not create {}", directory.display()))?;
    Ok(directory.to_owned())
}

pub fn parse_socket_address(text: &str) -> Result<SocketAddr> {
    let text = text.replace("localhost:", "127.0.0.1:");
    text.parse().context("expected an IP address and a port, such as 127.0.0.1:7450")
}

pub fn parse_http_url(text: &str) -> Result<Url> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .context("expected an http or https URL")
}

/// Parses a size such as `65536`, `64KiB` or `8 MiB`.
fn parse_byte_count(text: &str) -> Result<u64> {
    Ok(parse_size::parse_size(text)?)
}

/// Parses a duration such as `90s`, `5m` or `1h`.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let parsed = jiff::fmt::friendly::SpanParser::new().parse_unsigned_duration(text);
    parsed.ok().context("expected a time such as 90s, 5m or 1h")
}
