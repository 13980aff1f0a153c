//! In-process inference on RTen, for any sentence embedding model in ONNX format, and for BERT and
//! RoBERTa in safetensors format.

mod bert;
mod checkpoint;
mod hub;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    thread::available_parallelism,
};

use anyhow::{Context, Error, Result};
use serde_json::Value;
use skillshelf_format::Digest;
use tokenizers::{Tokenizer, TruncationParams};
use tokio::{sync::Semaphore, task::spawn_blocking};

use self::bert::Bert;
pub use self::hub::download_model;
use crate::Vector;

const TOKENIZER_FILE: &str = "tokenizer.json";
const CONFIG_FILE: &str = "config.json";
const POOLING_FILE: &str = "1_Pooling/config.json";
/// The supported weight files, fastest first.
const WEIGHT_FILES: [&str; 3] = ["onnx/model.onnx", "model.onnx", "model.safetensors"];
/// The input is truncated to this length. More tokens do not improve ranking, and inference time
/// grows superlinearly.
const MAX_TOKENS: usize = 192;

pub struct LocalModel {
    encoder: Arc<Encoder>,
    /// Limits concurrent inference to one text for each core.
    permits: Semaphore,
}

impl LocalModel {
    pub async fn load(directory: PathBuf) -> Result<Self> {
        let encoder = spawn_blocking(move || Encoder::load(&directory)).await??;
        Ok(Self {
            encoder: encoder.into(),
            permits: Semaphore::new(available_parallelism()?.get()),
        })
    }

    pub fn get_id(&self) -> String {
        self.encoder.weights_digest.to_short_hex()
    }

    /// Embeds `texts` one at a time, so that a search never waits for a whole batch.
    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vector>> {
        let mut vectors = Vec::new();
        for text in texts {
            let _permit = self.permits.acquire().await?;
            let encoder = Arc::clone(&self.encoder);
            vectors.push(spawn_blocking(move || encoder.embed(&text)).await??);
        }
        Ok(vectors)
    }
}

struct Encoder {
    tokenizer: Tokenizer,
    network: Network,
    weights_digest: Digest,
    /// Whether to pool with the first token's vector instead of the mean of all tokens.
    uses_first_token: bool,
}

enum Network {
    Onnx(Box<rten::Model>),
    Bert(Box<Bert>),
}

impl Encoder {
    fn load(directory: &Path) -> Result<Self> {
        let read_file = |file: &str| {
            fs::read(directory.join(file))
                .with_context(|| format!("could not read {file} in {}", directory.display()))
        };
        let mut tokenizer =
            Tokenizer::from_bytes(read_file(TOKENIZER_FILE)?).map_err(Error::from_boxed)?;
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(Error::from_boxed)?;
        let pooling: Option<Value> =
            read_file(POOLING_FILE).ok().map(|json| serde_json::from_slice(&json)).transpose()?;

        let file = WEIGHT_FILES
            .into_iter()
            .find(|file| directory.join(file).exists())
            .unwrap_or(WEIGHT_FILES[2]);
        let weights = read_file(file)?;
        let weights_digest = Digest::sha256(&weights);
        let network = if file.ends_with(".onnx") {
            Network::Onnx(
                rten::ModelOptions::with_all_ops().prepack_weights(true).load(weights)?.into(),
            )
        } else {
            Network::Bert(Bert::load(&weights, &read_file(CONFIG_FILE)?)?.into())
        };
        let uses_first_token =
            pooling.is_some_and(|pooling| pooling["pooling_mode_cls_token"] == true);
        Ok(Self { tokenizer, network, weights_digest, uses_first_token })
    }

    fn embed(&self, text: &str) -> Result<Vector> {
        let encoding = self.tokenizer.encode(text, true).map_err(Error::from_boxed)?;
        let token_ids = Vec::from_iter(encoding.get_ids().iter().map(|id| id.cast_signed()));
        let hidden_states = match &self.network {
            Network::Onnx(model) => run_onnx(model, token_ids)?,
            Network::Bert(model) => model.run(token_ids)?,
        };
        let dimensions = hidden_states.len() / encoding.len();
        let pooled_count = if self.uses_first_token { 1 } else { encoding.len() };
        let mut sum = vec![0.0; dimensions];
        for token in hidden_states.chunks(dimensions).take(pooled_count) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        Ok(sum.into())
    }
}

/// Returns the last hidden state of each of `token_ids`, concatenated.
fn run_onnx(model: &rten::Model, token_ids: Vec<i32>) -> Result<Vec<f32>> {
    let token_count = token_ids.len();
    let values = [
        ("input_ids", token_ids),
        ("attention_mask", vec![1; token_count]),
        ("token_type_ids", vec![0; token_count]),
    ];
    let mut inputs = Vec::new();
    for (name, values) in values {
        let value = rten::Value::from_shape([1, token_count], values)?;
        inputs.extend(model.find_node(name).map(|node| (node, value.into())));
    }
    let output_id = *model.output_ids().first().context("the model has no output")?;
    let [output] = model.run_n(inputs, [output_id], None)?;
    Ok(output.into_shape_vec::<f32, 3>()?.1)
}
