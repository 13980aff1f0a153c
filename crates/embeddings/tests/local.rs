//! Tests local inference with tiny generated models in each supported format.

#![allow(clippy::unwrap_used)]

use std::{collections::BTreeMap, fs, path::Path};

use axum::{Router, extract, http::StatusCode, routing::get};
use half::{bf16, f16};
use safetensors::{Dtype, tensor::TensorView};
use serde_json::{Value, json};
use skillshelf_embeddings::{Model, Source, Vector};
use tempfile::TempDir;

const POSITIONS: &str = "embeddings.position_embeddings.weight";

fn create_config(model_type: &str) -> Value {
    json!({
        "model_type": model_type, "vocab_size": 4, "hidden_size": 8, "num_hidden_layers": 1,
        "num_attention_heads": 2, "intermediate_size": 8, "hidden_act": "gelu",
        "hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "initializer_range": 0.02,
        "max_position_embeddings": 194, "position_embedding_type": "absolute",
        "type_vocab_size": 1, "layer_norm_eps": 1e-5, "pad_token_id": 1,
    })
}

fn create_model_directory(model_type: &str) -> TempDir {
    let directory = TempDir::new().unwrap();
    let vocab = json!({ "?": 0, "pad": 1, "ship": 2, "test": 3 });
    let tokenizer = json!({
        "pre_tokenizer": { "type": "Whitespace" },
        "model": { "type": "WordLevel", "unk_token": "?", "vocab": vocab },
    });
    fs::write(directory.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
    fs::write(directory.path().join("config.json"), create_config(model_type).to_string()).unwrap();
    directory
}

/// Each tensor's shape and values, by name.
type Weights = BTreeMap<String, (Vec<usize>, Vec<f32>)>;

/// Returns deterministic weights for the model that [`create_config`] describes.
fn create_weights() -> Weights {
    let mut shapes = vec![
        ("embeddings.word_embeddings.weight".to_owned(), vec![4, 8]),
        (POSITIONS.to_owned(), vec![194, 8]),
        ("embeddings.token_type_embeddings.weight".to_owned(), vec![1, 8]),
    ];
    for name in [
        "embeddings.LayerNorm",
        "encoder.layer.0.attention.self.query",
        "encoder.layer.0.attention.self.key",
        "encoder.layer.0.attention.self.value",
        "encoder.layer.0.attention.output.dense",
        "encoder.layer.0.attention.output.LayerNorm",
        "encoder.layer.0.intermediate.dense",
        "encoder.layer.0.output.dense",
        "encoder.layer.0.output.LayerNorm",
    ] {
        let shape = if name.ends_with("LayerNorm") { vec![8] } else { vec![8, 8] };
        shapes.extend([(format!("{name}.weight"), shape), (format!("{name}.bias"), vec![8])]);
    }
    // Multiples of 1/64, which every supported float type represents exactly.
    let mut values = (0_u32..).map(|index| (index * index % 127) as f32 / 64.0 - 1.0);
    let fill_tensor = |(name, shape): (String, Vec<usize>)| {
        let values = values.by_ref().take(shape.iter().product()).collect();
        (name, (shape, values))
    };
    shapes.into_iter().map(fill_tensor).collect()
}

async fn open_model(model_type: &str, weights: &Weights) -> anyhow::Result<Model> {
    open_with_dtype(model_type, weights, Dtype::F32).await
}

async fn open_with_dtype(
    model_type: &str,
    weights: &Weights,
    dtype: Dtype,
) -> anyhow::Result<Model> {
    let encode_value = |&value: &f32| match dtype {
        Dtype::F16 => f16::from_f32(value).to_le_bytes().to_vec(),
        Dtype::BF16 => bf16::from_f32(value).to_le_bytes().to_vec(),
        _ => value.to_le_bytes().to_vec(),
    };
    let encoded: Vec<Vec<u8>> = weights
        .values()
        .map(|(_, values)| values.iter().flat_map(encode_value).collect())
        .collect();
    let tensors = weights.iter().zip(&encoded).map(|((name, (shape, _)), bytes)| {
        (name, TensorView::new(dtype, shape.clone(), bytes).unwrap())
    });
    let directory = create_model_directory(model_type);
    fs::write(directory.path().join("model.safetensors"), safetensors::serialize(tensors, None)?)?;
    Model::open(&Source::Directory(directory.path().into())).await
}

/// Returns a serialized ONNX graph that maps each token to its one-hot vector.
fn create_onnx_model() -> Vec<u8> {
    let encode_varint = |field: u8, value: u8| vec![field << 3, value];
    let encode_bytes = |field: u8, value: &[u8]| {
        let length = [value.len() as u8 | 0x80, (value.len() >> 7) as u8];
        [&[field << 3 | 2][..], &length, value].concat()
    };
    let identity =
        Vec::from_iter((0..16).flat_map(|index| f32::from(index % 5 == 0).to_le_bytes()));
    let table = [
        encode_varint(1, 4),
        encode_varint(1, 4),
        encode_varint(2, 1),
        encode_bytes(8, b"table"),
        encode_bytes(9, &identity),
    ];
    let node = [
        encode_bytes(1, b"table"),
        encode_bytes(1, b"input_ids"),
        encode_bytes(2, b"out"),
        encode_bytes(4, b"Gather"),
    ];
    let input = encode_bytes(11, &encode_bytes(1, b"input_ids"));
    let output = encode_bytes(12, &encode_bytes(1, b"out"));
    let graph = [encode_bytes(1, &node.concat()), encode_bytes(5, &table.concat()), input, output];
    [encode_varint(1, 8), encode_bytes(7, &graph.concat()), encode_bytes(8, &encode_varint(2, 17))]
        .concat()
}

async fn compute_similarity(
    (model, text): (&Model, &str),
    (other, other_text): (&Model, &str),
) -> f32 {
    let embed_text =
        async |model: &Model, text: &str| model.embed(vec![text.into()]).await.unwrap().remove(0);
    embed_text(model, text).await.compute_similarity(&embed_text(other, other_text).await)
}

/// `expected` was computed with Candle, the inference library of version 0.1.0, so that the vectors
/// which that version stored remain comparable.
#[tokio::test]
async fn a_bert_gives_the_reference_vector_in_each_checkpoint_format() {
    let expected = Vector::from(vec![
        -0.37059, 0.33289, -0.46399, 0.12116, -0.48737, 0.07937, 0.32693, 0.41372,
    ]);
    let rename_tensor = |(name, tensor): (String, _)| {
        let name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        (format!("bert.{name}"), tensor)
    };
    for (weights, dtype) in [
        (create_weights(), Dtype::F32),
        (create_weights(), Dtype::F16),
        (create_weights(), Dtype::BF16),
        (create_weights().into_iter().map(rename_tensor).collect(), Dtype::F32),
    ] {
        let model = open_with_dtype("bert", &weights, dtype).await.unwrap();
        let actual = model.embed(vec!["ship: test ship".into()]).await.unwrap().remove(0);
        assert_eq!(actual.len(), expected.len());
        let is_close =
            actual.iter().zip(&*expected).all(|(left, right)| (left - right).abs() < 1e-4);
        assert!(is_close, "{dtype}: {:?}", &*actual);
    }
}

#[tokio::test]
async fn the_error_names_a_missing_tensor() {
    let mut weights = create_weights();
    weights.remove(POSITIONS);
    let error = open_model("bert", &weights).await.err().unwrap().to_string();
    assert_eq!(error, format!("the weights have no tensor {POSITIONS}"));
}

#[tokio::test]
async fn roberta_equals_bert_with_positions_offset_by_two() {
    let mut weights = create_weights();
    // Biases would dominate the output, and hide the effect of the positions.
    weights
        .iter_mut()
        .filter(|(name, _)| name.ends_with("bias"))
        .for_each(|(_, (_, values))| values.fill(0.0));
    let mut shifted = weights.clone();
    shifted.get_mut(POSITIONS).unwrap().1.rotate_right(2 * 8);
    let bert = open_model("bert", &weights).await.unwrap();
    let roberta = open_model("xlm-roberta", &shifted).await.unwrap();
    let shifted_bert = open_model("bert", &shifted).await.unwrap();

    assert!(compute_similarity((&bert, "ship test"), (&roberta, "ship test")).await > 0.9999);
    let shifted_similarity =
        compute_similarity((&bert, "ship test"), (&shifted_bert, "ship test")).await;
    assert!(shifted_similarity < 0.999, "{shifted_similarity}");
    assert_ne!(bert.id, shifted_bert.id);
}

#[tokio::test]
async fn the_error_names_an_unsupported_model_type() {
    let error = open_model("mpnet", &create_weights()).await.err().unwrap().to_string();
    assert!(error.contains("mpnet") && error.contains("model.onnx"), "{error}");
}

#[tokio::test]
async fn pooling_uses_the_mean_unless_the_config_selects_the_first_token() {
    let directory = create_model_directory("any");
    let source = Source::Directory(directory.path().into());
    fs::write(directory.path().join("model.onnx"), create_onnx_model()).unwrap();
    let mean = Model::open(&source).await.unwrap();
    write_file(directory.path(), "1_Pooling/config.json", br#"{"pooling_mode_cls_token": true}"#);
    let first = Model::open(&source).await.unwrap();

    assert!((compute_similarity((&mean, "ship test"), (&mean, "ship")).await - 0.707).abs() < 0.01);
    assert!(compute_similarity((&first, "ship test"), (&first, "ship")).await > 0.999);
}

#[tokio::test]
async fn a_download_is_cached_only_if_it_is_complete() {
    let model_directory = create_model_directory("any");
    let cache = TempDir::new().unwrap();
    let root = model_directory.path().to_owned();
    let serve_file = async move |extract::Path(path): extract::Path<String>| {
        fs::read(root.join(path)).map_err(|_| StatusCode::NOT_FOUND)
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let hub_url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    let router = Router::new().route("/acme/tiny/resolve/main/{*path}", get(serve_file));
    tokio::spawn(async { axum::serve(listener, router).await });
    let source =
        Source::Hub { name: "acme/tiny".into(), hub_url, cache_directory: cache.path().into() };

    let error = Model::open(&source).await.err().unwrap().to_string();
    assert!(error.contains("has none of"), "{error}");

    write_file(model_directory.path(), "onnx/model.onnx", &create_onnx_model());
    let downloaded = Model::open(&source).await.unwrap();
    drop(model_directory);
    assert_eq!(Model::open(&source).await.unwrap().id, downloaded.id);
}

fn write_file(directory: &Path, path: &str, bytes: &[u8]) {
    fs::create_dir_all(directory.join(path).parent().unwrap()).unwrap();
    fs::write(directory.join(path), bytes).unwrap();
}
