//! What all rows share: the device, the choice of rows, and the table.
//!
//! A row that fails is reported, the others still run, and the program then fails.

mod data;
mod peer;
mod raw;
mod table;
mod timing;

pub use data::{check_product, ensure, noise};
pub use raw::Shader;
pub use timing::{chained_time, device_time, queued_time, wall_time};

use kernelgraph::{Device, DeviceKind};
use peer::Peer;
use std::time::Duration;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What one row measured.
pub struct Figures {
    /// What was done, with its size.
    pub work: String,
    pub time: Duration,
    /// The same work in hand-written WGSL on plain wgpu.
    pub baseline: Option<Duration>,
    /// A rate, or whatever else the time does not tell.
    pub note: String,
}

/// The device that a row runs on.
pub struct Setup {
    pub device: Device,
}

impl Setup {
    /// `full` on a real GPU, and `small` on a software driver.
    pub fn size(&self, full: usize, small: usize) -> usize {
        if self.is_real() { full } else { small }
    }

    fn is_real(&self) -> bool {
        self.device.kind() == DeviceKind::Gpu
    }
}

pub struct Bench {
    setup: Setup,
    filters: Vec<String>,
    peers: Vec<Peer>,
    rows: Vec<(String, Figures)>,
    skipped: Vec<String>,
    failures: usize,
}

impl Bench {
    pub fn new(mut args: impl Iterator<Item = String>) -> Result<Self> {
        let (mut filters, mut peers) = (Vec::new(), Vec::new());
        while let Some(arg) = args.next() {
            match arg.as_str() {
                // Cargo passes it.
                "--bench" => {}
                "--peer" => peers.push(Peer::parse(&args.next().unwrap_or_default())?),
                _ if arg.starts_with('-') => {
                    return Err(format!(
                        "`{arg}` is unknown; give names of rows, or --peer NAME=PROGRAM"
                    )
                    .into());
                }
                _ => filters.push(arg),
            }
        }
        let setup = Setup { device: Device::gpu()? };
        ensure(
            setup.is_real() || peers.is_empty(),
            "peers run only the full sizes, which need a real GPU",
        )?;
        println!(
            "{}{}",
            setup.device.name(),
            if setup.is_real() { "" } else { ", with small sizes" }
        );
        Ok(Self { setup, filters, peers, rows: Vec::new(), skipped: Vec::new(), failures: 0 })
    }

    /// Measures a row if it was asked for. Peers know the work by the name's part before any `/`.
    pub fn row(
        &mut self,
        name: impl Into<String>,
        measure: impl FnOnce(&Setup) -> Result<Figures>,
    ) {
        let name = name.into();
        if !self.filters.is_empty() && !self.filters.iter().any(|filter| name.contains(filter)) {
            return self.skipped.push(name);
        }
        match measure(&self.setup) {
            Ok(figures) => {
                eprintln!("{name}: {:.1?} {}", figures.time, figures.note);
                self.rows.push((name, figures));
            }
            Err(error) => {
                eprintln!("{name} failed: {error}");
                self.failures += 1;
            }
        }
        self.setup.device.trim();
    }

    /// Runs the peers, and prints the table.
    pub fn report(mut self) -> Result<()> {
        if self.rows.is_empty() && self.failures == 0 {
            return Err(
                format!("no row has such a name; there are {}", self.skipped.join(", ")).into()
            );
        }
        for peer in &mut self.peers {
            if let Err(error) = peer.measure(self.rows.iter().map(|row| &*row.0)) {
                eprintln!("{} failed: {error}", peer.name);
                self.failures += 1;
            }
        }
        table::print(&self.rows, &self.peers);
        table::print_means(&self.rows, &self.peers);
        ensure(self.failures == 0, format!("{} of the measurements failed", self.failures))
    }
}
