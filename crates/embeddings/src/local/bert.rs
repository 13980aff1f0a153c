//! The BERT encoder on RTen's operators, for a model that has weights but no ONNX graph.

use anyhow::{Result, bail, ensure};
use rten::{BufferPool, FloatOperators, ops};
use rten_simd::SimdUnaryOp;
use rten_tensor::{Tensor, prelude::*};
use rten_vecmath::{ApproxGelu, Gelu};
use serde::Deserialize;
use serde_json::Value;

use super::checkpoint::{Checkpoint, WORD_EMBEDDINGS};

#[derive(Deserialize)]
struct Config {
    num_hidden_layers: usize,
    num_attention_heads: usize,
    hidden_act: Activation,
    layer_norm_eps: f32,
    pad_token_id: i32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Activation {
    Gelu,
    #[serde(alias = "gelu_pytorch_tanh")]
    GeluNew,
    Relu,
}

pub struct Bert {
    config: Config,
    /// RoBERTa has BERT's architecture, but its positions start after `pad_token_id`.
    is_roberta: bool,
    word_embeddings: Tensor,
    position_embeddings: Tensor,
    token_type_embeddings: Tensor,
    embedding_norm: Parameters,
    layers: Vec<Layer>,
}

struct Layer {
    query: Parameters,
    key: Parameters,
    value: Parameters,
    attention_output: Parameters,
    attention_norm: Parameters,
    intermediate: Parameters,
    output: Parameters,
    output_norm: Parameters,
}

/// The parameters of a linear layer or of a layer normalization.
struct Parameters {
    weight: Tensor,
    bias: Tensor,
}

impl Bert {
    /// Builds the model from the contents of `model.safetensors` and `config.json`.
    pub fn load(weights: &[u8], config: &[u8]) -> Result<Self> {
        let config: Value = serde_json::from_slice(config)?;
        let is_roberta = match config["model_type"].as_str().unwrap_or("bert") {
            "bert" => false,
            "roberta" | "xlm-roberta" => true,
            other => {
                bail!(
                    "model_type {other} requires a model.onnx file, which this model does not have"
                )
            }
        };
        let position_type = config["position_embedding_type"].as_str().unwrap_or("absolute");
        ensure!(
            position_type == "absolute",
            "position_embedding_type {position_type} requires a model.onnx file, which this model does not have"
        );
        let config: Config = serde_json::from_value(config)?;
        let checkpoint = Checkpoint::parse(weights)?;
        Ok(Self {
            is_roberta,
            word_embeddings: checkpoint.read_tensor(WORD_EMBEDDINGS)?,
            position_embeddings: checkpoint.read_tensor("embeddings.position_embeddings.weight")?,
            token_type_embeddings: checkpoint
                .read_tensor("embeddings.token_type_embeddings.weight")?,
            embedding_norm: Parameters::load(&checkpoint, "embeddings.LayerNorm")?,
            layers: (0..config.num_hidden_layers)
                .map(|index| Layer::load(&checkpoint, index))
                .collect::<Result<_>>()?,
            config,
        })
    }

    /// Returns the last hidden state of each of `token_ids`, concatenated.
    pub fn run(&self, token_ids: Vec<i32>) -> Result<Vec<f32>> {
        rten::thread_pool().run(|| {
            let pool = BufferPool::new();
            let mut states = self.embed_tokens(&pool, token_ids)?;
            for layer in &self.layers {
                states = layer.apply(&pool, &self.config, &states)?;
            }
            Ok(states.into_data())
        })
    }

    fn embed_tokens(&self, pool: &BufferPool, token_ids: Vec<i32>) -> Result<Tensor> {
        let gather_rows = |table: &Tensor, indexes: Vec<i32>| {
            let indexes = Tensor::from_data(&[indexes.len()], indexes);
            ops::gather(pool, table.view(), 0, indexes.view())
        };
        let first_position = if self.is_roberta { self.config.pad_token_id + 1 } else { 0 };
        let positions = (first_position..).take(token_ids.len()).collect();
        let positions = gather_rows(&self.position_embeddings, positions)?;
        let token_type = gather_rows(&self.token_type_embeddings, vec![0])?;
        let words = gather_rows(&self.word_embeddings, token_ids)?;
        let words = ops::add(pool, words.view(), token_type.view())?;
        self.embedding_norm.normalize_sum(pool, &self.config, &words, &positions)
    }
}

impl Layer {
    fn load(checkpoint: &Checkpoint, index: usize) -> Result<Self> {
        let load_parameters =
            |name| Parameters::load(checkpoint, &format!("encoder.layer.{index}.{name}"));
        Ok(Self {
            query: load_parameters("attention.self.query")?,
            key: load_parameters("attention.self.key")?,
            value: load_parameters("attention.self.value")?,
            attention_output: load_parameters("attention.output.dense")?,
            attention_norm: load_parameters("attention.output.LayerNorm")?,
            intermediate: load_parameters("intermediate.dense")?,
            output: load_parameters("output.dense")?,
            output_norm: load_parameters("output.LayerNorm")?,
        })
    }

    /// Applies the layer to `input`. Both `input` and the result have the shape `[token, hidden]`.
    fn apply(&self, pool: &BufferPool, config: &Config, input: &Tensor) -> Result<Tensor> {
        let attention = self.compute_attention(pool, config.num_attention_heads, input)?;
        let attention = self.attention_output.project(pool, &attention)?;
        let attention = self.attention_norm.normalize_sum(pool, config, &attention, input)?;
        let intermediate = config.hidden_act.apply(self.intermediate.project(pool, &attention)?);
        let output = self.output.project(pool, &intermediate)?;
        self.output_norm.normalize_sum(pool, config, &output, &attention)
    }

    fn compute_attention(
        &self,
        pool: &BufferPool,
        head_count: usize,
        input: &Tensor,
    ) -> Result<Tensor> {
        // Returns the shape `[head, token, head_size]`.
        let project_heads = |parameters: &Parameters| {
            let mut heads = parameters.project(pool, input)?;
            let hidden_size = heads.size(1);
            ensure!(
                hidden_size.is_multiple_of(head_count),
                "num_attention_heads {head_count} does not divide the hidden size {hidden_size}"
            );
            heads.reshape(&[input.size(0), head_count, hidden_size / head_count]);
            heads.permute(&[1, 0, 2]);
            Ok(heads)
        };
        let query = project_heads(&self.query)?;
        let key = project_heads(&self.key)?;
        let value = project_heads(&self.value)?;

        let scale = (query.size(2) as f32).sqrt().recip();
        let mut scores = query.matmul(key.permuted(&[0, 2, 1]))?;
        scores.apply(|score| score * scale);
        let mut context = scores.softmax(-1)?.matmul(value.view())?;
        context.permute(&[1, 0, 2]);
        context.reshape(&[input.size(0), head_count * value.size(2)]);
        Ok(context)
    }
}

impl Parameters {
    fn load(checkpoint: &Checkpoint, name: &str) -> Result<Self> {
        Ok(Self {
            weight: checkpoint.read_tensor(&format!("{name}.weight"))?,
            bias: checkpoint.read_tensor(&format!("{name}.bias"))?,
        })
    }

    /// Returns `input × weightᵀ + bias`.
    fn project(&self, pool: &BufferPool, input: &Tensor) -> Result<Tensor> {
        let bias = Some(self.bias.view());
        Ok(ops::gemm(pool, input.view(), self.weight.view(), bias, 1.0, 1.0, false, true)?)
    }

    /// Returns the layer normalization of `input + residual`.
    fn normalize_sum(
        &self,
        pool: &BufferPool,
        config: &Config,
        input: &Tensor,
        residual: &Tensor,
    ) -> Result<Tensor> {
        let sum = ops::add(pool, input.view(), residual.view())?;
        let bias = Some(self.bias.view());
        let epsilon = Some(config.layer_norm_eps);
        Ok(ops::layer_normalization(pool, sum.view(), self.weight.view(), bias, -1, epsilon)?)
    }
}

impl Activation {
    fn apply(self, input: Tensor) -> Tensor {
        let shape = input.shape().to_vec();
        let mut values = input.into_data();
        match self {
            Self::Gelu => Gelu {}.map_mut(&mut values),
            Self::GeluNew => ApproxGelu {}.map_mut(&mut values),
            Self::Relu => values.iter_mut().for_each(|value| *value = value.max(0.0)),
        }
        Tensor::from_data(&shape, values)
    }
}
