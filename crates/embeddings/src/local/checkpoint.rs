//! Reads a transformer's weights from a safetensors file.

use anyhow::{Context, Result, bail};
use half::{bf16, f16};
use rten_tensor::Tensor;
use safetensors::{Dtype, SafeTensors};

pub const WORD_EMBEDDINGS: &str = "embeddings.word_embeddings.weight";

pub struct Checkpoint<'a> {
    tensors: SafeTensors<'a>,
    /// The prefix of every tensor name, such as `bert.` if the model was saved with a task head.
    prefix: String,
}

impl<'a> Checkpoint<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let tensors = SafeTensors::deserialize(bytes)?;
        let prefix =
            tensors.names().into_iter().find_map(|name| name.strip_suffix(WORD_EMBEDDINGS));
        Ok(Self { prefix: prefix.unwrap_or_default().to_owned(), tensors })
    }

    /// Returns the tensor `name`, converted to `f32`.
    pub fn read_tensor(&self, name: &str) -> Result<Tensor> {
        let name = format!("{}{name}", self.prefix);
        // Checkpoints converted from TensorFlow keep its names for these parameters.
        let tensorflow_name = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        let tensor = self.tensors.tensor(&name).or_else(|_| self.tensors.tensor(&tensorflow_name));
        let tensor = tensor.ok().with_context(|| format!("the weights have no tensor {name}"))?;
        let values = match tensor.dtype() {
            Dtype::F32 => decode_values(tensor.data(), f32::from_le_bytes),
            Dtype::F16 => decode_values(tensor.data(), f16::from_le_bytes),
            Dtype::BF16 => decode_values(tensor.data(), bf16::from_le_bytes),
            other => bail!("the tensor {name} has type {other}, expected F32, F16 or BF16"),
        };
        Ok(Tensor::from_data(tensor.shape(), values))
    }
}

fn decode_values<const N: usize, T: Into<f32>>(
    bytes: &[u8],
    decode: impl Fn([u8; N]) -> T,
) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&chunk| decode(chunk).into()).collect()
}
