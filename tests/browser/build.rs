//! Builds the suites, which are libraries here, as tests are built.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|it| it == "wasm32") {
        // Some kernels have more variables than the default stack holds.
        println!("cargo::rustc-link-arg=-zstack-size={}", 64 << 20);
    }
    // Some test what this does to a kernel.
    println!("cargo::rustc-cfg=test");
    println!("cargo::rerun-if-changed=build.rs");
}
