//! Starts the application on the canvas of `index.html`.
//!
//! The page's notice stays until the application runs, and says why if it cannot.

use eframe::wasm_bindgen::JsCast;
use eframe::web_sys;

pub async fn start() {
    let document = web_sys::window().and_then(|it| it.document()).expect("this runs in a page");
    let element = |id| document.get_element_by_id(id).expect("index.html has this element");
    let (canvas, notice) = (element("fluid").unchecked_into(), element("notice"));

    let mut options = eframe::WebOptions::default();
    super::ask_for_features(&mut options.wgpu_options);
    match eframe::WebRunner::new().start(canvas, options, Box::new(super::create)).await {
        Ok(()) => notice.remove(),
        Err(error) => {
            let cause = error.as_string().unwrap_or_else(|| format!("{error:?}"));
            notice.set_text_content(Some(&format!(
                "The fluid could not start. It needs a browser with WebGPU switched on, \
                 and a page from localhost or over HTTPS.\n\nThe cause: {cause}"
            )));
        }
    }
}
