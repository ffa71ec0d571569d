//! Opens the application in a window, and returns once that is closed or has failed to open.

use eframe::egui::ViewportBuilder;
use std::error::Error;

pub fn run() -> Result<(), Box<dyn Error>> {
    let viewport = ViewportBuilder::default().with_inner_size([1120.0, 700.0]);
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    super::ask_for_features(&mut options.wgpu_options);

    eframe::run_native("kernelgraph fluid", options, Box::new(super::create)).map_err(|error| {
        let what = match error {
            eframe::Error::AppCreation(_) => "cannot start the fluid",
            eframe::Error::Wgpu(_) => "found no GPU that can draw a window",
            _ => "cannot open a window",
        };
        format!("{what} ({error})\n`--headless OUT.png` needs neither a display nor a GPU").into()
    })
}

/// Tells the user, with no help from the GPU.
pub fn report(message: &str) {
    eprintln!("{message}");
}
