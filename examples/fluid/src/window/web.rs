//! Starts the application on the canvas of `index.html`.
//!
//! The page's notice is empty while the application runs, and otherwise says why it does not.

use eframe::wasm_bindgen::JsCast;
use eframe::web_sys;

pub async fn start() {
    let mut options = eframe::WebOptions::default();
    super::ask_for_features(&mut options.wgpu_options);
    let canvas = element("fluid").unchecked_into();
    match eframe::WebRunner::new().start(canvas, options, Box::new(super::create)).await {
        Ok(()) => report(""),
        Err(error) => {
            let cause = error.as_string().unwrap_or_else(|| format!("{error:?}"));
            report(&format!(
                "The fluid could not start. It needs a browser with WebGPU switched on, \
                 and a page from localhost or over HTTPS.\n\nThe cause: {cause}"
            ));
        }
    }
}

/// Tells the user, with no help from the GPU.
pub fn report(message: &str) {
    element("notice").set_text_content(Some(message));
}

fn element(id: &str) -> web_sys::Element {
    let document = web_sys::window().and_then(|it| it.document()).expect("this runs in a page");
    document.get_element_by_id(id).expect("index.html has this element")
}
