//! Computes text embeddings with a local or remote model, and searches for nearest neighbours.

mod graph;
#[cfg(feature = "local")]
mod local;
mod remote;
mod vectors;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use secrecy::SecretString;
use url::Url;

#[cfg(feature = "local")]
use self::local::LocalModel;
use self::remote::RemoteModel;
pub use self::vectors::{Vector, VectorIndex};

/// Sentences on unrelated topics, which calibrate a model's baseline similarity.
const UNRELATED_SENTENCES: [&str; 6] = [
    "Rotate the database credentials before the audit.",
    "Draft a launch announcement for the spring catalogue.",
    "Plot the protein structure and label each chain.",
    "Fix the layout of the settings page on small screens.",
    "Reconcile last quarter's invoices with the bank statement.",
    "Interview three candidates and compare their answers.",
];

/// The location of an embedding model.
#[derive(Clone)]
pub enum Source {
    /// The model `name` on the Hugging Face hub at `hub_url`. It is downloaded to
    /// `cache_directory` once.
    Hub { name: String, hub_url: Url, cache_directory: PathBuf },
    /// A directory that contains the model's files.
    Directory(PathBuf),
    /// An OpenAI-compatible API.
    Endpoint { url: Url, model: String, api_key: Option<SecretString> },
}

impl Source {
    /// Returns whether this build can open the model. Only an endpoint works without the `local` feature.
    pub fn is_supported(&self) -> bool {
        cfg!(feature = "local") || matches!(self, Self::Endpoint { .. })
    }
}

/// A loaded embedding model.
pub struct Model {
    /// Two models have the same id only if their vectors are comparable.
    pub id: String,
    backend: Backend,
    dimensions: usize,
    /// The similarity of unrelated texts, which is near 0 for some models and 0.7 for others.
    baseline_similarity: f32,
}

enum Backend {
    #[cfg(feature = "local")]
    Local(LocalModel),
    Remote(RemoteModel),
}

impl Model {
    /// Loads or connects to the model at `source`, and measures its baseline similarity.
    pub async fn open(source: &Source) -> Result<Self> {
        let backend = Backend::open(source).await?;
        let samples = backend.embed(UNRELATED_SENTENCES.map(str::to_owned).into()).await?;
        let similarities: Vec<f32> = (0..samples.len())
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| samples[a].compute_similarity(&samples[b]))
            .collect();
        let baseline_similarity =
            (similarities.iter().sum::<f32>() / similarities.len() as f32).min(0.85);
        let dimensions = samples[0].len();
        Ok(Self {
            id: format!("{}/{dimensions}", backend.get_id()),
            backend,
            dimensions,
            baseline_similarity,
        })
    }

    /// Returns one vector for each of `texts`.
    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vector>> {
        let vectors = self.backend.embed(texts).await?;
        ensure!(
            vectors.iter().all(|vector| vector.len() == self.dimensions),
            "the model returned a vector that does not have the expected {} dimensions",
            self.dimensions
        );
        Ok(vectors)
    }

    /// Rescales the cosine `similarity` so that, for any model, it is 0 for unrelated texts and 1
    /// for the same meaning.
    pub fn normalize_similarity(&self, similarity: f32) -> f32 {
        (similarity - self.baseline_similarity) / (1.0 - self.baseline_similarity)
    }
}

impl Backend {
    async fn open(source: &Source) -> Result<Self> {
        match source {
            Source::Endpoint { url, model, api_key } => {
                RemoteModel::new(url, model, api_key.clone()).map(Self::Remote)
            }
            #[cfg(feature = "local")]
            Source::Hub { name, hub_url, cache_directory } => {
                LocalModel::load(local::download_model(hub_url, name, cache_directory).await?)
                    .await
                    .map(Self::Local)
            }
            #[cfg(feature = "local")]
            Source::Directory(directory) => {
                LocalModel::load(directory.clone()).await.map(Self::Local)
            }
            #[cfg(not(feature = "local"))]
            Source::Hub { .. } | Source::Directory(_) => {
                anyhow::bail!("this build has no runtime for local models")
            }
        }
    }

    fn get_id(&self) -> String {
        match self {
            #[cfg(feature = "local")]
            Self::Local(local) => local.get_id(),
            Self::Remote(remote) => remote.get_id(),
        }
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vector>> {
        match self {
            #[cfg(feature = "local")]
            Self::Local(local) => local.embed(texts).await,
            Self::Remote(remote) => remote.embed(&texts).await,
        }
    }
}
