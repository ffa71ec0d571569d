//! The model, as two plans: one reads a prompt of any length, and one adds a token at any position.
//!
//! All that lasts from token to token stays on the device, so a step uploads nothing.

mod attention;
mod kernels;
mod weights;

pub use attention::LONGEST_HEAD;

use attention::Cache;
use kernelgraph::algo::{self, ArgMax, Bits, Factor, Matrix};
use kernelgraph::bytemuck::Pod;
use kernelgraph::prelude::*;
use kernelgraph::{Error, Kernel, Plan, Readback, Result};
use kernels::{Activate, Activation, AddBias, AddResidual, Advance, Embed, LastRow, Perturb};
use weights::{Linear, Loader, Norm, Weights};

/// A model's sizes.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub layers: usize,
    /// The numbers that stand for a token between layers, and in the middle of one.
    pub width: usize,
    pub inner: usize,
    pub heads: usize,
    /// The most tokens that it can attend to.
    pub context: usize,
    pub vocabulary: usize,
    pub epsilon: f32,
}

/// How a token is chosen. At a temperature of zero it is the likeliest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampling {
    pub temperature: f32,
    pub seed: u64,
}

struct Layer {
    attention_norm: Norm,
    /// Gives a query, a key and a value.
    questions: Linear,
    answers: Linear,
    feed_norm: Norm,
    up: Linear,
    down: Linear,
}

/// The weights, on a device.
pub struct Model {
    device: Device,
    shape: Shape,
    words: Buffer<f16>,
    places: Buffer<f16>,
    layers: Vec<Layer>,
    last_norm: Norm,
    /// The same numbers as `words`.
    head: Weights,
}

impl Model {
    /// `tensor` gives the tensor of a name and these sides, as Hugging Face stores it.
    pub fn new<E: From<Error>>(
        device: &Device,
        shape: Shape,
        bits: Option<Bits>,
        tensor: impl Fn(&str, &[usize]) -> Result<Vec<f32>, E>,
    ) -> Result<Self, E> {
        let (load, Shape { width, inner, epsilon, .. }) = (Loader { device, bits, tensor }, shape);
        let linear = |n, name, sides| load.linear(&format!("h.{n}.{name}"), sides);
        let layer = |n| -> Result<_, E> {
            let heads = shape.head_widths();
            Ok(Layer {
                attention_norm: load.norm(&format!("h.{n}.ln_1"), width, epsilon)?,
                questions: load
                    .upload(linear(n, "attn.c_attn", [width, 3 * width])?.pad_outputs(heads))?,
                answers: load
                    .upload(linear(n, "attn.c_proj", [width, width])?.pad_inputs(heads))?,
                feed_norm: load.norm(&format!("h.{n}.ln_2"), width, epsilon)?,
                up: load.upload(linear(n, "mlp.c_fc", [width, inner])?)?,
                down: load.upload(linear(n, "mlp.c_proj", [inner, width])?)?,
            })
        };
        let (words, head) = load.tied("wte.weight", shape.vocabulary, width)?;
        let places = load.table("wpe.weight", shape.context, width)?;
        let layers = (0..shape.layers).map(layer).collect::<Result<_, E>>()?;
        let last_norm = load.norm("ln_f", width, epsilon)?;
        Ok(Self { device: device.clone(), shape, words, places, layers, last_norm, head })
    }

    /// Compiles the two plans. Each run gives its logits too if `wants_logits`.
    pub fn writer(&self, sampling: Sampling, wants_logits: bool) -> Result<Writer> {
        let (device, shape) = (&self.device, self.shape);
        let caches = (0..shape.layers).map(|_| Cache::new(device, shape)).collect::<Result<_>>()?;
        let state = State {
            caches,
            position: device.zeros(1)?,
            token: device.zeros(1)?,
            sampling,
            wants_logits,
        };

        // Halves reach the matrix units, which only a product of many rows gains from.
        let g = Graph::new(device);
        let length = g.length(shape.context);
        let prompt = g.input(shape.context).first(length);
        g.fill(g.import(&state.position), 0);
        let attend = |cache: &Cache, qkv| cache.attend_prompt(&g, qkv, length);
        let first = Run::new(&g, self.forward(&g, &state, (prompt, length), attend)?)?;

        let g = Graph::new(device);
        let attend = |cache: &Cache, qkv| cache.attend_token(&g, qkv, g.import(&state.position));
        let next =
            Run::new(&g, self.forward(&g, &state, (g.import(&state.token), 1.into()), attend)?)?;
        Ok(Writer { first, next, prompt, length })
    }

    /// Takes `rows` tokens through the model, and chooses the one to follow. Attention and
    /// activations give `T`s.
    fn forward<T: Activation + Factor>(
        &self,
        g: &Graph,
        state: &State,
        (tokens, rows): (Slot<u32>, Length),
        attend: impl Fn(&Cache, Slot<f32>) -> Result<Slot<T>>,
    ) -> Result<Reads>
    where
        Activate<T>: Kernel,
    {
        let (Shape { width, inner, heads, .. }, most) = (self.shape, tokens.len());
        let (position, x) =
            (g.import(&state.position), g.scratch(most * width).first(rows * width));
        g.map(Embed {
            tokens,
            position,
            words: g.import(&self.words),
            places: g.import(&self.places),
            width,
            x,
        });

        let (stream, attended) = (Matrix::new(x, rows, width), heads * self.shape.head_widths()[1]);
        let add = |linear: &Linear, input: Matrix<T>| {
            let change = linear.weights.apply(g, input);
            g.map(AddResidual { bias: g.import(&linear.bias), change, x });
        };
        for (layer, cache) in self.layers.iter().zip(&state.caches) {
            let qkv = layer.questions.weights.apply(g, layer.attention_norm.apply(g, stream));
            g.map(AddBias { bias: g.import(&layer.questions.bias), x: qkv });
            add(&layer.answers, Matrix::new(attend(cache, qkv)?, rows, attended));

            let sums = layer.up.weights.apply(g, layer.feed_norm.apply(g, stream));
            let hidden = g.scratch(most * inner).first(rows * inner);
            g.map(Activate { bias: g.import(&layer.up.bias), x: sums, y: hidden });
            add(&layer.down, Matrix::new(hidden, rows, inner));
        }

        let mut last = x;
        if most > 1 {
            last = g.scratch(width);
            g.map(LastRow { x: x.shaped([width, most]), y: last });
        }
        let scores = self.head.apply(g, self.last_norm.apply(g, Matrix::new(last, 1, width)));
        let logits = state.wants_logits.then(|| g.read(scores));
        let Sampling { temperature, seed } = state.sampling;
        if temperature > 0.0 {
            g.map(Perturb { temperature, seed, position, logit: scores });
        }
        let (chosen, token) = (algo::reduce(g, scores, ArgMax), g.import(&state.token));
        g.dispatch(Advance { x: x.shaped([width, most]), chosen, position, token }, 1);
        Ok(Reads { token: g.read(token), logits })
    }
}

/// Memory for a kernel to fill in a loop. The planner would clear `scratch` first, as it cannot be
/// sure of that.
fn room<T: Pod>(g: &Graph, len: usize) -> Result<Slot<T>> {
    Ok(g.import(&g.device().zeros(len)?))
}

/// What the two plans share.
struct State {
    caches: Vec<Cache>,
    /// How many tokens are in the caches, and the one that comes next.
    position: Buffer<u32>,
    token: Buffer<u32>,
    sampling: Sampling,
    wants_logits: bool,
}

struct Reads {
    token: Readback<u32>,
    logits: Option<Readback<f32>>,
}

struct Run {
    plan: Plan,
    reads: Reads,
}

impl Run {
    fn new(g: &Graph, reads: Reads) -> Result<Self> {
        Ok(Self { plan: g.compile()?, reads })
    }

    fn choose(&mut self) -> Result<Choice> {
        let mut results = self.plan.run()?;
        Ok(Choice {
            token: results[self.reads.token][0],
            logits: self.reads.logits.map(|it| results.take(it)),
        })
    }
}

/// A token, and the logits that it was chosen by.
pub struct Choice {
    pub token: u32,
    pub logits: Option<Vec<f32>>,
}

/// Writes one text at a time. The caller keeps it within the context.
pub struct Writer {
    first: Run,
    next: Run,
    prompt: Slot<u32>,
    length: Length,
}

impl Writer {
    /// Begins a text with at least one token, and chooses what follows.
    pub fn start(&mut self, prompt: &[u32]) -> Result<Choice> {
        self.first.plan.set_length(self.length, prompt.len())?;
        self.first.plan.write(self.prompt, prompt)?;
        self.first.choose()
    }

    /// Adds the last choice to the text, and makes another.
    pub fn step(&mut self) -> Result<Choice> {
        self.next.choose()
    }
}
