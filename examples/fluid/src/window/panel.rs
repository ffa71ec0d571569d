//! The sliders and the times, in a panel that floats over the fluid.
//!
//! No slider's range holds a value at which the simulation breaks.

use super::times::{Means, Times};
use crate::{fields::Fields, settings::Settings};
use eframe::egui::{self, Align2, Color32, Context, Sense, Slider, TextStyle, Ui, vec2};

const WIDTH: f32 = 250.0;

pub fn show(context: &Context, settings: &mut Settings, fields: &Fields, times: &Times) {
    let frame = egui::Frame::window(&context.global_style()).fill(Color32::from_black_alpha(200));
    let window = egui::Window::new("Drag to stir").default_pos([12.0, 12.0]).frame(frame);
    // In a low window the content scrolls. Without the minimum, the panel would not grow back.
    let most_height = (context.content_rect().height() - 70.0).max(0.0);
    let scroll =
        egui::ScrollArea::vertical().max_height(most_height).min_scrolled_height(most_height);
    window.auto_sized().show(context, |ui| {
        ui.set_width(WIDTH);
        scroll.show(ui, |ui| {
            sliders(ui, settings);
            ui.separator();
            let [width, height] = fields.grid();
            ui.label(fields.device().to_string());
            ui.label(format!("{width} × {height} cells"));
            if let Some(means) = &times.shown {
                figures(ui, means);
            }
        });
    });
}

pub fn show_failure(context: &Context, error: &kernelgraph::Error) {
    let window = egui::Window::new("The fluid has stopped").collapsible(false).resizable(false);
    window
        .anchor(Align2::CENTER_CENTER, [0.0, 0.0])
        .show(context, |ui| ui.label(error.to_string()));
}

fn sliders(ui: &mut Ui, settings: &mut Settings) {
    // Wide enough for any of the numbers, so that the names line up.
    ui.spacing_mut().interact_size.x = 52.0;
    ui.add(Slider::new(&mut settings.swirl, 0.0..=30.0).text("swirl"));
    ui.add(Slider::new(&mut settings.drag, 0.0..=3.0).text("drag"));
    ui.add(Slider::new(&mut settings.fade, 0.0..=2.0).text("dye fade"));
    ui.add(Slider::new(&mut settings.brush, 0.02..=0.2).text("brush"));
    ui.add(Slider::new(&mut settings.jets, 0.0..=2.0).text("jets"));
    ui.add(Slider::new(&mut settings.detail, 32..=400).text("detail"));
    ui.add(Slider::new(&mut settings.tolerance, 0.001..=1.0).logarithmic(true).text("tolerance"));
    ui.add(Slider::new(&mut settings.most_passes, 1..=40).text("most passes"));
}

fn figures(ui: &mut Ui, means: &Means) {
    ui.label(format!(
        "{:.1} frames a second, {:.1} solver passes",
        1.0 / means.interval,
        means.passes
    ));
    ui.separator();
    if means.steps.is_empty() {
        ui.label("This device has no timestamps, so its steps cannot be timed one by one.");
        bar(ui, "A whole frame, on the host", means.interval, means.interval);
        return;
    }
    ui.spacing_mut().item_spacing.y = 1.0;
    let total = means.steps.iter().map(|(_, seconds)| seconds).sum();
    for (name, seconds) in &means.steps {
        bar(ui, name, *seconds, total);
    }
    bar(ui, "All steps, on the device", total, total);
}

/// A name and a time, over a bar as long as its share of `total`.
fn bar(ui: &mut Ui, name: &str, seconds: f32, total: f32) {
    let (row, _) = ui.allocate_exact_size(vec2(WIDTH, 16.0), Sense::hover());
    // A browser may round every time to zero.
    let share = if total > 0.0 { seconds / total } else { 0.0 };
    let filled = row.with_max_x(row.left() + share * row.width());
    ui.painter().rect_filled(filled, 2.0, ui.visuals().selection.bg_fill);

    let (inner, colour) = (row.shrink2(vec2(4.0, 0.0)), Color32::LIGHT_GRAY);
    let (body, digits) =
        (TextStyle::Body.resolve(ui.style()), TextStyle::Monospace.resolve(ui.style()));
    ui.painter().text(inner.left_center(), Align2::LEFT_CENTER, name, body, colour);
    let time = format!("{:.3} ms", 1e3 * seconds);
    ui.painter().text(inner.right_center(), Align2::RIGHT_CENTER, time, digits, colour);
}
