//! Continues a text with GPT-2. The text goes to stdout as it comes, and all else to stderr.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gpt2::model::{Model, Sampling};
use gpt2::{Checkpoint, Source};
use kernelgraph::Device;
use kernelgraph::algo::Bits;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::time::Instant;

/// As `eprintln!`, but it does not panic if nobody reads stderr any more.
macro_rules! remark {
    ($($text:tt)*) => { _ = writeln!(io::stderr(), $($text)*) };
}

/// Continues a text with GPT-2.
#[derive(Parser)]
struct Arguments {
    /// A model on Hugging Face, or a folder with config.json, tokenizer.json and model.safetensors
    #[arg(long, value_name = "NAME_OR_FOLDER", default_value = "openai-community/gpt2")]
    model: String,
    /// The most tokens to add
    #[arg(long, value_name = "N", default_value_t = 64)]
    tokens: usize,
    /// Keeps weights in so many bits, in place of 16
    #[arg(long, value_name = "BITS", value_parser = PossibleValuesParser::new(["8", "4"]).map(bits))]
    quantise: Option<Bits>,
    /// Draws each token at this temperature. At 0 it takes the likeliest
    #[arg(long, default_value_t = 0.0)]
    temperature: f32,
    /// Makes those draws the same in each run
    #[arg(long)]
    seed: Option<u64>,
    prompt: String,
}

fn bits(count: String) -> Bits {
    if count == "4" { Bits::Four } else { Bits::Eight }
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        // As under `head`, the reader has seen enough.
        Err(error) if error.downcast_ref().map(io::Error::kind) != Some(ErrorKind::BrokenPipe) => {
            remark!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let Arguments { temperature, seed, .. } = arguments;
    ensure!(
        temperature >= 0.0 && temperature.is_finite(),
        "the temperature is {temperature}; give 0 or more"
    );
    let checkpoint = Checkpoint::open(Source::new(&arguments.model)?)?;
    let prompt = checkpoint.tokens(&arguments.prompt)?;
    let (tensors, device) = (checkpoint.tensors()?, Device::new()?);
    remark!("{device}");
    let model = Model::new(&device, checkpoint.shape, arguments.quantise, tensors)?;
    let seed = seed.unwrap_or_else(|| fastrand::u64(..));
    let mut writer = model.writer(Sampling { temperature, seed }, false)?;

    // The last token is never fed back, so it needs no place in the context.
    let room = checkpoint.shape.context + 1 - prompt.len();
    let mut text = checkpoint.tokenizer.decode_stream(prompt.clone(), Default::default());
    let (mut out, mut times) = (io::stdout(), Vec::new());
    while times.len() < arguments.tokens.min(room) {
        let token = if times.is_empty() { writer.start(&prompt)? } else { writer.step()? }.token;
        ensure!(token != u32::MAX, "every logit is NaN, as the model's numbers have overflowed");
        if Some(token) == checkpoint.end {
            break;
        }
        times.push(Instant::now());
        let piece = text.step(&[token]).map_err(anyhow::Error::from_boxed)?.unwrap_or_default();
        write!(out, "{piece}").and_then(|()| out.flush()).context("cannot write the text")?;
    }
    writeln!(out)?;

    if times.len() == room && room < arguments.tokens {
        remark!("the context of {} tokens is full", checkpoint.shape.context);
    }
    // A driver may compile each of the two plans in its first run.
    match times[..] {
        [_, second, .., last] => {
            let rate = (times.len() - 2) as f64 / (last - second).as_secs_f64();
            remark!("{} tokens, at {rate:.1} tokens a second", times.len());
        }
        _ => remark!("too few tokens to count tokens a second"),
    }
    Ok(())
}
