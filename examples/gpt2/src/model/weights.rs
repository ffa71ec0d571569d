//! Puts tensors on the device. Every matrix gets a row for each output, as products by a vector like best.

use kernelgraph::algo::{self, Bits, Matrix, Normalised, Operand, Product, QuantisedMatrix};
use kernelgraph::prelude::*;
use kernelgraph::{Error, Result, bf16};

pub struct Norm {
    gain: Buffer<f32>,
    shift: Buffer<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn apply(&self, g: &Graph, x: Matrix<f32>) -> Normalised {
        Normalised::new(x, g.import(&self.gain), g.import(&self.shift), self.epsilon).allowing_f16()
    }
}

pub struct Linear {
    pub weights: Weights,
    pub bias: Buffer<f32>,
}

/// A [`Linear`] as its file has it, with a row for each input.
pub struct HostLinear {
    by_input: Vec<f32>,
    bias: Vec<f32>,
}

impl HostLinear {
    /// Pads each head from the first of `widths` to the second.
    pub fn pad_outputs(self, widths: [usize; 2]) -> Self {
        Self { by_input: pad(&self.by_input, widths), bias: pad(&self.bias, widths) }
    }

    pub fn pad_inputs(self, widths: [usize; 2]) -> Self {
        Self { by_input: pad(&self.by_input, widths.map(|it| it * self.bias.len())), ..self }
    }
}

fn pad(values: &[f32], [len, padded]: [usize; 2]) -> Vec<f32> {
    let zeros = vec![0.0; padded - len];
    values.chunks(len).flat_map(|stretch| [stretch, &zeros]).flatten().copied().collect()
}

pub struct Weights {
    numbers: Numbers,
    outputs: usize,
    inputs: usize,
}

enum Numbers {
    Halves(Buffer<f16>),
    Quantised { codes: Buffer<u32>, scales: Buffer<bf16>, bits: Bits },
}

impl Weights {
    /// The outputs for each row of inputs in `x`.
    pub fn apply(&self, g: &Graph, x: impl Into<Operand>) -> Slot<f32> {
        let Self { outputs, inputs, .. } = *self;
        let weights: Operand = match &self.numbers {
            Numbers::Halves(all) => Matrix::new(g.import(all), outputs, inputs).transposed().into(),
            Numbers::Quantised { codes, scales, bits } => {
                QuantisedMatrix::new(g.import(codes), g.import(scales), *bits, outputs, inputs)
                    .transposed()
                    .into()
            }
        };
        Product::new(x, weights).record(g)
    }
}

pub struct Loader<'a, F> {
    pub device: &'a Device,
    pub bits: Option<Bits>,
    pub tensor: F,
}

impl<E: From<Error>, F: Fn(&str, &[usize]) -> Result<Vec<f32>, E>> Loader<'_, F> {
    pub fn norm(&self, name: &str, width: usize, epsilon: f32) -> Result<Norm, E> {
        Ok(Norm {
            gain: self.vector(name, "weight", width)?,
            shift: self.vector(name, "bias", width)?,
            epsilon,
        })
    }

    pub fn linear(&self, name: &str, [inputs, outputs]: [usize; 2]) -> Result<HostLinear, E> {
        let by_input = (self.tensor)(&format!("{name}.weight"), &[inputs, outputs])?;
        Ok(HostLinear { by_input, bias: (self.tensor)(&format!("{name}.bias"), &[outputs])? })
    }

    pub fn upload(&self, HostLinear { by_input, bias }: HostLinear) -> Result<Linear> {
        let (inputs, outputs) = (by_input.len() / bias.len(), bias.len());
        let by_output = Vec::from_iter(
            (0..by_input.len()).map(|at| by_input[at % inputs * outputs + at / inputs]),
        );
        let weights = Weights { numbers: self.numbers(&by_output, inputs)?, outputs, inputs };
        Ok(Linear { weights, bias: self.device.upload(&bias)? })
    }

    pub fn table(&self, name: &str, rows: usize, width: usize) -> Result<Buffer<f16>, E> {
        Ok(self.halves(&(self.tensor)(name, &[rows, width])?)?)
    }

    /// A table, and the same as weights with an output for each of its rows.
    pub fn tied(&self, name: &str, rows: usize, width: usize) -> Result<(Buffer<f16>, Weights), E> {
        let values = (self.tensor)(name, &[rows, width])?;
        let numbers = self.numbers(&values, width)?;
        let table = match &numbers {
            Numbers::Halves(table) => table.clone(),
            Numbers::Quantised { .. } => self.halves(&values)?,
        };
        Ok((table, Weights { numbers, outputs: rows, inputs: width }))
    }

    fn vector(&self, name: &str, part: &str, len: usize) -> Result<Buffer<f32>, E> {
        Ok(self.device.upload(&(self.tensor)(&format!("{name}.{part}"), &[len])?)?)
    }

    fn halves(&self, values: &[f32]) -> Result<Buffer<f16>> {
        self.device.upload(&Vec::from_iter(values.iter().copied().map(f16::from_f32)))
    }

    fn numbers(&self, values: &[f32], inputs: usize) -> Result<Numbers> {
        let Some(bits) = self.bits else { return self.halves(values).map(Numbers::Halves) };
        let algo::Quantised { codes, scales } = algo::quantise(values, inputs, bits)?;
        Ok(Numbers::Quantised {
            codes: self.device.upload(&codes)?,
            scales: self.device.upload(&scales)?,
            bits,
        })
    }
}
