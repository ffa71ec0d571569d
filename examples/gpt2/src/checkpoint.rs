//! Reads a model's files. Whatever would make it compute something other than GPT-2 is refused here.

use crate::Source;
use crate::model::{LONGEST_HEAD, Shape};
use anyhow::{Context, Result, bail, ensure};
use kernelgraph::bytemuck::pod_collect_to_vec;
use kernelgraph::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use tokenizers::Tokenizer;

/// What `config.json` says of sizes.
#[derive(Deserialize)]
struct Config {
    n_layer: usize,
    n_embd: usize,
    n_head: usize,
    n_inner: Option<usize>,
    n_positions: usize,
    vocab_size: usize,
    layer_norm_epsilon: Option<f32>,
    eos_token_id: Option<u32>,
}

/// A model, of which all but the weights have been read.
pub struct Checkpoint {
    pub shape: Shape,
    pub tokenizer: Tokenizer,
    /// The token that ends a text.
    pub end: Option<u32>,
    source: Source,
}

impl Checkpoint {
    pub fn open(source: Source) -> Result<Self> {
        let path = source.file("config.json")?;
        let read = || read_config(&std::fs::read_to_string(&path)?);
        let (shape, end) = read().with_context(|| format!("cannot use `{}`", path.display()))?;
        let path = source.file("tokenizer.json")?;
        let tokenizer = tokenizers::from_file(&path).map_err(anyhow::Error::from_boxed);
        let tokenizer =
            tokenizer.with_context(|| format!("`{}` is cut off or damaged", path.display()))?;
        Ok(Self { shape, tokenizer, end, source })
    }

    /// The tokens of a prompt that the model can take.
    pub fn tokens(&self, prompt: &str) -> Result<Vec<u32>> {
        let encoded = self.tokenizer.encode(prompt, &Default::default()).wait();
        let tokens = encoded.map_err(anyhow::Error::from_boxed)?[0].ids().to_vec();
        let (count, Shape { context, vocabulary, .. }) = (tokens.len(), self.shape);
        ensure!(count > 0, "the prompt is empty; give some text to go on from");
        ensure!(
            count <= context,
            "the prompt has {count} tokens, but the model's context holds {context}"
        );
        if let Some(token) = tokens.iter().find(|&&token| token as usize >= vocabulary) {
            bail!("the tokenizer gives the token {token}, but the model knows only {vocabulary}");
        }
        Ok(tokens)
    }

    /// Reads the weights, and gives a function that finds a tensor by its name and its sides.
    pub fn tensors(&self) -> Result<impl Fn(&str, &[usize]) -> Result<Vec<f32>> + use<>> {
        let path: PathBuf = self.source.file("model.safetensors")?;
        let bytes =
            std::fs::read(&path).with_context(|| format!("cannot read `{}`", path.display()))?;
        SafeTensors::deserialize(&bytes)
            .with_context(|| format!("`{}` is cut off or damaged", path.display()))?;
        Ok(move |name: &str, sides: &[usize]| {
            tensor(&SafeTensors::deserialize(&bytes)?, name, sides)
                .with_context(|| format!("cannot use `{}`", path.display()))
        })
    }
}

fn read_config(text: &str) -> Result<(Shape, Option<u32>)> {
    let all: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .context("it is cut off, or is no JSON")?;
    ensure!(
        all["model_type"] == "gpt2",
        "its architecture is {}, and this program runs only \"gpt2\"",
        all["model_type"]
    );
    for (key, usual) in [
        ("activation_function", json!(["gelu_new", "gelu_pytorch_tanh", "gelu_fast"])),
        ("scale_attn_weights", json!([true])),
        ("scale_attn_by_inverse_layer_idx", json!([false])),
        ("tie_word_embeddings", json!([true])),
    ] {
        let is_usual =
            all[key].is_null() || usual.as_array().is_some_and(|it| it.contains(&all[key]));
        ensure!(is_usual, "its `{key}` is {}, and this program runs only {}", all[key], usual[0]);
    }
    let config: Config = serde_json::from_value(all)?;
    let Config { n_layer: layers, n_embd: width, n_head: heads, n_positions: context, .. } = config;
    ensure!(
        width > 0 && width.is_multiple_of(heads),
        "its width of {width} cannot be shared by {heads} heads"
    );
    ensure!(
        width / heads <= LONGEST_HEAD,
        "its heads are {} wide, and the limit is {LONGEST_HEAD}",
        width / heads
    );
    let (inner, epsilon) = (
        config.n_inner.unwrap_or(width.saturating_mul(4)),
        config.layer_norm_epsilon.unwrap_or(1e-5),
    );
    Ok((
        Shape { layers, width, heads, inner, context, vocabulary: config.vocab_size, epsilon },
        config.eos_token_id,
    ))
}

fn tensor(all: &SafeTensors, name: &str, sides: &[usize]) -> Result<Vec<f32>> {
    // A model that was saved with its head has a prefix.
    let found = all.tensor(name).or_else(|_| all.tensor(&format!("transformer.{name}")));
    let Ok(found) = found else { bail!("it has no tensor `{name}`") };
    ensure!(
        found.shape() == sides,
        "its `{name}` is {:?}, but the config asks for {sides:?}",
        found.shape()
    );
    Ok(match found.dtype() {
        Dtype::F32 => pod_collect_to_vec(found.data()),
        Dtype::F16 => pod_collect_to_vec(found.data()).into_iter().map(f16::to_f32).collect(),
        Dtype::BF16 => pod_collect_to_vec(found.data()).into_iter().map(bf16::to_f32).collect(),
        other => bail!("its `{name}` holds {other}, and not floats of 16 or 32 bits"),
    })
}
