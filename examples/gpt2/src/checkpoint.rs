//! Reads a model's files. Whatever would make it compute something other than GPT-2 is refused here.

use crate::Source;
use crate::model::{LONGEST_HEAD, Shape};
use anyhow::{Context, Result, bail, ensure};
use kernelgraph::bytemuck::pod_collect_to_vec;
use kernelgraph::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use tokenizers::Tokenizer;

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
        let read = || read_config(&read_text(&path)?);
        let (shape, end) = read().with_context(|| format!("cannot use `{}`", path.display()))?;
        let path = source.file("tokenizer.json")?;
        let tokenizer = read_text(&path)
            .and_then(|text| tokenizers::from_str(&text).map_err(anyhow::Error::from_boxed));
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

fn read_text(path: &Path) -> Result<String> {
    Ok(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}').to_owned())
}

fn read_config(text: &str) -> Result<(Shape, Option<u32>)> {
    let all: Value = serde_json::from_str(text).context("it is cut off, or is no JSON")?;
    let kind: String = setting(&all, "model_type")?;
    ensure!(kind == "gpt2", "its architecture is {kind:?}, and this program runs only \"gpt2\"");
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
    let size = |key| setting::<NonZeroUsize>(&all, key).map(NonZeroUsize::get);
    let (width, heads) = (size("n_embd")?, size("n_head")?);
    ensure!(width.is_multiple_of(heads), "its width of {width} cannot be shared by {heads} heads");
    ensure!(
        width / heads <= LONGEST_HEAD,
        "its heads are {} wide, and the limit is {LONGEST_HEAD}",
        width / heads
    );
    let epsilon = setting::<Option<f32>>(&all, "layer_norm_epsilon")?.unwrap_or(1e-5);
    ensure!(epsilon >= 0.0, "its `layer_norm_epsilon` is {epsilon}, which is below zero");
    let shape = Shape {
        layers: setting(&all, "n_layer")?,
        width,
        heads,
        inner: if all["n_inner"].is_null() { width.saturating_mul(4) } else { size("n_inner")? },
        context: size("n_positions")?,
        vocabulary: size("vocab_size")?,
        epsilon,
    };
    Ok((shape, setting(&all, "eos_token_id")?))
}

fn setting<T: DeserializeOwned>(config: &Value, key: &str) -> Result<T> {
    T::deserialize(&config[key]).with_context(|| format!("its `{key}` is missing or wrong"))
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
    let values: Vec<f32> = match found.dtype() {
        Dtype::F32 => pod_collect_to_vec(found.data()),
        Dtype::F16 => pod_collect_to_vec(found.data()).into_iter().map(f16::to_f32).collect(),
        Dtype::BF16 => pod_collect_to_vec(found.data()).into_iter().map(bf16::to_f32).collect(),
        other => bail!("its `{name}` holds {other}, and not floats of 16 or 32 bits"),
    };
    if let Some(value) = values.iter().find(|it| it.is_nan() || it.abs() > f16::MAX.to_f32()) {
        bail!("its `{name}` holds {value}, which is no weight that `f16` can keep");
    }
    Ok(values)
}
