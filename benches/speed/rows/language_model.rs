//! The example `gpt2`, with seeded weights of GPT-2 small's shape.

#[path = "../../../examples/gpt2/src/model/mod.rs"]
mod model;

use crate::harness::{Bench, Figures, Result, Setup, ensure, noise, wall_time};
use model::{Model, Sampling, Shape};
use std::time::{Duration, Instant};

/// The tokens that are timed lie round the position 128.
const POSITIONS: std::ops::Range<usize> = 112..144;

pub fn rows(bench: &mut Bench) {
    bench.row("gpt2-token", token);
    bench.row("gpt2-prompt", prompt);
}

/// Also gives a text that fills the context.
fn checked_model(setup: &Setup) -> Result<(Model, Vec<u32>)> {
    let (layers, heads, vocabulary) =
        (setup.size(12, 2), setup.size(12, 2), setup.size(50_257, 1001));
    let (width, context) = (64 * heads, 1024);
    let shape =
        Shape { layers, width, inner: 4 * width, heads, context, vocabulary, epsilon: 1e-5 };
    ensure(width / heads <= model::LONGEST_HEAD, "the heads are too wide")?;
    let tensor = |name: &str, sides: &[usize]| -> Result<_> {
        let centre = f32::from(name.contains("ln_") && name.ends_with("weight"));
        let seed = name.bytes().fold(0_u64, |hash, it| hash.rotate_left(7) ^ u64::from(it));
        Ok(noise(sides.iter().product(), seed).into_iter().map(|it| centre + 0.0346 * it).collect())
    };
    let model = Model::new(&setup.device, shape, None, tensor)?;

    // The two plans share few kernels, so each checks the other.
    let mut text = Vec::from_iter((0..context).map(|at| (at * at % vocabulary) as u32));
    let mut writer = model.writer(Sampling::default(), true)?;
    text[POSITIONS.start] = writer.start(&text[..POSITIONS.start])?.token;
    let [step, whole] =
        [writer.step()?, writer.start(&text[..=POSITIONS.start])?].map(|it| it.logits);
    let (step, whole) = step.zip(whole).ok_or("there are no logits")?;
    ensure(step.iter().zip(whole).all(|(a, b)| (a - b).abs() < 0.02), "the two plans disagree")?;
    Ok((model, text))
}

fn token(setup: &Setup) -> Result<Figures> {
    let (model, text) = checked_model(setup)?;
    let (mut writer, mut times) =
        (model.writer(Sampling::default(), false)?, Vec::<Duration>::new());
    wall_time(|| {
        writer.start(&text[..POSITIONS.start])?;
        for _ in POSITIONS {
            let start = Instant::now();
            writer.step()?;
            times.push(start.elapsed());
        }
        Ok(())
    })?;
    // The first rounds were the warm-up.
    let mut times = times.split_off(times.len() - 5 * POSITIONS.len());
    times.sort_unstable();
    let work = "a token near position 128, read back".to_owned();
    Ok(Figures { work, time: times[times.len() / 2], baseline: None, note: String::new() })
}

fn prompt(setup: &Setup) -> Result<Figures> {
    let ((model, text), len) = (checked_model(setup)?, setup.size(512, 32));
    let mut writer = model.writer(Sampling::default(), false)?;
    let time = wall_time(|| Ok(writer.start(&text[..len]).map(drop)?))?;
    Ok(Figures { work: format!("a prompt of {len}"), time, baseline: None, note: String::new() })
}
