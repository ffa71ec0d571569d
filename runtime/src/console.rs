//! Where lines for people go: stdout and stderr, or a browser's console.

/// Uses the standard macro, so that a test harness captures the line.
pub(crate) fn print(line: &str) {
    #[cfg(not(target_family = "wasm"))]
    println!("{line}");
    #[cfg(target_family = "wasm")]
    web_sys::console::log_1(&line.into());
}

pub(crate) fn print_error(line: &str) {
    #[cfg(not(target_family = "wasm"))]
    eprintln!("{line}");
    #[cfg(target_family = "wasm")]
    web_sys::console::warn_1(&line.into());
}
