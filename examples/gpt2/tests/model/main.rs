//! The model against a plain forward pass, and the program's messages. It fetches distilgpt2.

mod program;
mod reference;

use gpt2::model::{Model, Sampling, Shape};
use gpt2::{Checkpoint, Source};
use kernelgraph::Device;
use kernelgraph::algo::Bits;

const SMALL_MODEL: &str = "distilbert/distilgpt2";

/// The greatest difference in a logit, over each prompt and three steps after it.
fn worst_error(
    (device, bits): (&Device, Option<Bits>),
    shape: Shape,
    tensor: &impl Fn(&str, &[usize]) -> anyhow::Result<Vec<f32>>,
    prompts: &[&[u32]],
) -> f32 {
    let model = Model::new(device, shape, bits, tensor).unwrap();
    let (mut writer, mut errors) = (model.writer(Sampling::default(), true).unwrap(), Vec::new());
    for prompt in prompts {
        let mut choices = vec![writer.start(prompt).unwrap()];
        choices.extend((0..3).map(|_| writer.step().unwrap()));
        let text =
            Vec::from_iter(prompt.iter().copied().chain(choices[..3].iter().map(|it| it.token)));
        for (choice, expected) in
            choices.iter().zip(reference::logits(shape, tensor, &text, prompt.len() - 1))
        {
            let found = choice.logits.as_ref().unwrap();
            assert!(
                found.len() == expected.len()
                    && found.iter().all(|it| *it <= found[choice.token as usize])
            );
            errors.extend(
                found.iter().zip(expected).map(|(found, expected)| (found - expected).abs()),
            );
        }
    }
    errors.into_iter().max_by(f32::total_cmp).unwrap()
}

#[test]
fn real_weights_give_the_logits_of_a_plain_forward_pass() {
    let checkpoint = Checkpoint::open(Source::new(SMALL_MODEL).unwrap()).unwrap();
    let prompt = checkpoint.tokens("The quick brown fox jumps over the").unwrap();
    let tensors = checkpoint.tensors().unwrap();
    for device in [Device::gpu().unwrap(), Device::cpu()] {
        // Logits here are near -80, and the weights have been rounded to `f16`.
        let error = worst_error((&device, None), checkpoint.shape, &tensors, &[&prompt]);
        assert!(error < 0.2, "{error} on {device}");
    }
}

fn seeded(name: &str, sides: &[usize]) -> anyhow::Result<Vec<f32>> {
    let mut rng = fastrand::Rng::with_seed(
        name.bytes().fold(0_u64, |hash, it| hash.rotate_left(7) ^ u64::from(it)),
    );
    let centre = f32::from(name.contains("ln_") && name.ends_with("weight"));
    Ok((0..sides.iter().product()).map(|_| centre + 0.4 * (rng.f32() - 0.5)).collect())
}

fn tiny(width: usize, heads: usize) -> Shape {
    Shape { layers: 2, width, inner: 50, heads, context: 140, vocabulary: 33, epsilon: 1e-5 }
}

#[test]
fn one_plan_serves_every_length_with_heads_of_any_width() {
    let text = Vec::from_iter((0..137).map(|it| it * it % 33));
    // They end at and round the edges of tiles, of stretches and of the context.
    let prompts = [137, 1, 16, 33, 62].map(|len| &text[..len]);
    for (device, shape, prompts) in [
        (Device::gpu().unwrap(), tiny(128, 2), &prompts[..]),
        (Device::gpu().unwrap(), tiny(81, 1), &prompts[..]),
        (Device::cpu(), tiny(21, 3), &prompts[..]),
        (Device::sanitizer(), tiny(21, 3), &prompts[4..]),
    ] {
        let error = worst_error((&device, None), shape, &seeded, prompts);
        assert!(error < 0.02, "{error} with {shape:?} on {device}");
    }
}

#[test]
fn fewer_bits_give_larger_errors() {
    let error = |bits| worst_error((&Device::cpu(), bits), tiny(64, 2), &seeded, &[&[1, 2, 3]]);
    let errors = [None, Some(Bits::Eight), Some(Bits::Four)].map(error);
    assert!(errors.is_sorted() && errors[1] < 0.1 && errors[2] < 1.5, "{errors:?}");
}

#[test]
fn draws_follow_the_softmax_at_their_temperature() {
    let shape = Shape { layers: 0, vocabulary: 3, ..tiny(16, 1) };
    let model = Model::new(&Device::cpu(), shape, None, seeded).unwrap();
    let mut counts = [0.0; 3];
    for seed in 0..1000 {
        let mut writer = model.writer(Sampling { temperature: 0.5, seed }, false).unwrap();
        counts[writer.start(&[0]).unwrap().token as usize] += 1.0;
    }
    let weights = Vec::from_iter(
        reference::logits(shape, &seeded, &[0], 0)[0].iter().map(|it| (it / 0.5).exp()),
    );
    for (count, weight) in counts.iter().zip(&weights) {
        assert!(
            (count / 1000.0 - weight / weights.iter().sum::<f32>()).abs() < 0.05,
            "{counts:?} for {weights:?}"
        );
    }
}
