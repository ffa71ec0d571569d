//! The eframe application, which is the same natively and in a browser.
//!
//! The fluid runs on eframe's own device, and egui draws the very texture that the last kernel
//! stores into. The first error stops the fluid, and stays on screen.

#[cfg(not(target_family = "wasm"))]
pub mod native;
mod panel;
mod player;
mod times;
#[cfg(target_family = "wasm")]
pub mod web;

use crate::fields::{Fields, grid_for};
use crate::settings::Settings;
use crate::strokes::{self, Drag};
use eframe::egui::{self, Color32, Pos2, Rect, Sense, TextureId, pos2};
use eframe::egui_wgpu::{RenderState, WgpuConfiguration, WgpuSetup};
use kernelgraph::{Device, DeviceKind, glam, wgpu};
#[cfg(not(target_family = "wasm"))]
use native::report;
use player::Player;
use std::{error::Error, sync::Arc};
use times::Times;
#[cfg(target_family = "wasm")]
use web::report;

/// In seconds. After a slow frame, or a time in the background, the fluid lags and does not leap.
const LONGEST_STEP: f32 = 1.0 / 30.0;

/// Has eframe ask for two optional features, where the adapter has them.
fn ask_for_features(configuration: &mut WgpuConfiguration) {
    if let WgpuSetup::CreateNew(setup) = &mut configuration.wgpu_setup {
        let usual = setup.device_descriptor.clone();
        let wanted = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::FLOAT32_FILTERABLE;
        setup.device_descriptor = Arc::new(move |adapter| wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            ..usual(adapter)
        });
    }
}

struct App {
    gpu: RenderState,
    settings: Settings,
    player: Player,
    picture: TextureId,
    times: Times,
    /// The grid that suited the last frame.
    wanted_grid: [usize; 2],
    /// The fluid's own clock, and egui's at the last step.
    time: f64,
    stepped_at: f64,
    /// Where the pointer was at the last step, if it was stirring.
    pointer: Option<Pos2>,
    failure: Option<kernelgraph::Error>,
}

fn create(
    context: &eframe::CreationContext,
) -> Result<Box<dyn eframe::App>, Box<dyn Error + Send + Sync>> {
    context.egui_ctx.set_theme(egui::Theme::Dark);
    let gpu = context.wgpu_render_state.clone().ok_or("eframe has no wgpu device")?;
    let device = Device::from_wgpu(gpu.device.clone(), gpu.queue.clone());

    let mut settings = Settings::default();
    if device.capabilities().kind == DeviceKind::SoftwareGpu {
        settings.detail /= 2;
    }
    // The first frames find the window's true shape.
    let grid = grid_for(16.0, 10.0, settings.detail);
    let player = Player::new(Fields::new(&device, grid)?, settings.most_passes)?;
    let (view, filter) = (player.picture(), wgpu::FilterMode::Linear);
    let picture = gpu.renderer.write().register_native_texture(&gpu.device, &view, filter);

    Ok(Box::new(App {
        gpu,
        settings,
        player,
        picture,
        times: Times::default(),
        wanted_grid: grid,
        time: 0.0,
        stepped_at: 0.0,
        pointer: None,
        failure: None,
    }))
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let area = ui.max_rect();
        let pointer = ui.allocate_rect(area, Sense::drag()).interact_pointer_pos();
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        ui.painter().image(self.picture, area, whole, Color32::WHITE);

        if let Some(error) = &self.failure {
            return panel::show_failure(ui.ctx(), error);
        }
        panel::show(ui.ctx(), &mut self.settings, self.player.fields(), &self.times);
        self.failure = self.advance(area, pointer, ui.input(|input| input.time)).err();
        if let Some(error) = &self.failure {
            // If the device is lost, egui cannot draw the error either.
            report(&format!("The fluid has stopped: {error}"));
        }
        ui.ctx().request_repaint();
    }
}

impl App {
    fn advance(&mut self, area: Rect, pointer: Option<Pos2>, now: f64) -> kernelgraph::Result<()> {
        self.player.collect(&mut self.times)?;
        let elapsed = (now - self.stepped_at) as f32;
        // egui may lay one frame out twice, and a minimised window may have no area.
        if self.player.is_behind() || elapsed <= 0.0 || !area.is_positive() {
            return Ok(());
        }
        self.fit(area)?;

        let dt = elapsed.min(LONGEST_STEP);
        // A mouse may report less often than frames come, and must not brake the fluid in between.
        let moved_to = pointer.filter(|_| pointer != self.pointer);
        let drag = moved_to.map(|to| drag(area, self.pointer.unwrap_or(to), to, dt));
        (self.pointer, self.stepped_at) = (pointer, now);
        self.time += f64::from(dt);
        self.times.add_interval(elapsed);
        self.player.submit(&self.settings, strokes::at(self.time, &self.settings, drag), dt)
    }

    /// Makes a new plan if the window or the settings call for one.
    fn fit(&mut self, area: Rect) -> kernelgraph::Result<()> {
        let grid = grid_for(area.width(), area.height(), self.settings.detail);
        // Each resampling blurs a little, so the picture is only stretched while the size changes.
        let is_steady = std::mem::replace(&mut self.wanted_grid, grid) == grid;
        if is_steady && grid != self.player.fields().grid() {
            let fields = self.player.fields().resampled(grid)?;
            self.player = Player::new(fields, self.settings.most_passes)?;
            self.gpu.renderer.write().update_egui_texture_from_wgpu_texture(
                &self.gpu.device,
                &self.player.picture(),
                wgpu::FilterMode::Linear,
                self.picture,
            );
        } else if self.settings.most_passes != self.player.most_passes() {
            self.player = Player::new(self.player.fields().clone(), self.settings.most_passes)?;
        }
        Ok(())
    }
}

fn drag(area: Rect, from: Pos2, to: Pos2, seconds: f32) -> Drag {
    let ours = |theirs: egui::Vec2| glam::vec2(theirs.x, theirs.y);
    let point = |position: Pos2| ours((position - area.min) / area.size());
    let velocity = ours(to - from) / area.area().sqrt() / seconds;
    Drag { from: point(from), to: point(to), velocity }
}
