//! GPT-2 in plain loops on the host, one token at a time.

use gpt2::model::Shape;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The logits that follow each of `tokens` from the index `from` on.
pub fn logits(
    shape: Shape,
    tensor: &impl Fn(&str, &[usize]) -> anyhow::Result<Vec<f32>>,
    tokens: &[u32],
    from: usize,
) -> Vec<Vec<f32>> {
    let Shape { width, inner, heads, .. } = shape;
    let loaded = RefCell::new(HashMap::<String, Rc<[f32]>>::new());
    let get = |name: String, sides: &[usize]| {
        loaded
            .borrow_mut()
            .entry(name)
            .or_insert_with_key(|name| tensor(name, sides).unwrap().into())
            .clone()
    };
    let norm = |name: &str, x: &[f32]| {
        let (gain, shift) =
            (get(format!("{name}.weight"), &[width]), get(format!("{name}.bias"), &[width]));
        let mean = x.iter().sum::<f32>() / width as f32;
        let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / width as f32;
        Vec::from_iter(
            (0..width)
                .map(|i| (x[i] - mean) / (variance + shape.epsilon).sqrt() * gain[i] + shift[i]),
        )
    };
    let linear = |name: &str, x: &[f32], outputs: usize| {
        let mut y = get(format!("{name}.bias"), &[outputs]).to_vec();
        for (row, x) in get(format!("{name}.weight"), &[x.len(), outputs]).chunks(outputs).zip(x) {
            y.iter_mut().zip(row).for_each(|(y, weight)| *y += x * weight);
        }
        y
    };
    let add =
        |x: &mut [f32], change: Vec<f32>| x.iter_mut().zip(change).for_each(|(x, it)| *x += it);
    let gelu = |x: f32| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());

    let words = get("wte.weight".into(), &[shape.vocabulary, width]);
    let places = get("wpe.weight".into(), &[shape.context, width]);
    let (mut seen, mut all) = (vec![Vec::new(); shape.layers], Vec::new());
    for (position, &token) in tokens.iter().enumerate() {
        let mut x = words[token as usize * width..][..width].to_vec();
        add(&mut x, places[position * width..][..width].to_vec());
        for (n, seen) in seen.iter_mut().enumerate() {
            seen.push(linear(
                &format!("h.{n}.attn.c_attn"),
                &norm(&format!("h.{n}.ln_1"), &x),
                3 * width,
            ));
            add(
                &mut x,
                linear(&format!("h.{n}.attn.c_proj"), &attend(seen, width, width / heads), width),
            );
            let sums = linear(&format!("h.{n}.mlp.c_fc"), &norm(&format!("h.{n}.ln_2"), &x), inner);
            let hidden = Vec::from_iter(sums.into_iter().map(gelu));
            add(&mut x, linear(&format!("h.{n}.mlp.c_proj"), &hidden, width));
        }
        if position >= from {
            let x = norm("ln_f", &x);
            all.push(words.chunks(width).map(|word| dot(word, &x)).collect());
        }
    }
    all
}

/// Each of `seen` is a token's query, key and value, and the last one asks.
fn attend(seen: &[Vec<f32>], width: usize, len: usize) -> Vec<f32> {
    let of_head = |start: usize| {
        let query = &seen[seen.len() - 1][start..][..len];
        let scores = Vec::from_iter(
            seen.iter().map(|it| dot(query, &it[width + start..]) / (len as f32).sqrt()),
        );
        let highest = scores.iter().copied().fold(f32::MIN, f32::max);
        let weights = Vec::from_iter(scores.iter().map(|score| (score - highest).exp()));
        let total: f32 = weights.iter().sum();
        let sum = move |i| {
            seen.iter().zip(&weights).map(|(it, weight)| weight * it[2 * width + i]).sum::<f32>()
        };
        (start..start + len).map(move |i| sum(i) / total)
    };
    (0..width).step_by(len).flat_map(of_head).collect()
}
