//! Makes doctests of the code in the README and in `docs/`.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $path))]
            mod $module {}
        )*

        #[test]
        fn every_page_is_listed() {
            let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
            for entry in root.join("docs").read_dir().unwrap() {
                let page = entry.unwrap().path();
                let is_listed = [$($path),*].iter().any(|path| root.join(path) == page);
                let is_page = page.extension().is_some_and(|it| it == "md");
                assert!(is_listed || !is_page, "add {} to tests/docs/lib.rs", page.display());
            }
        }
    };
}

pages! {
    readme: "README.md",
    algorithms: "docs/algorithms.md",
    architecture: "docs/architecture.md",
    browser: "docs/browser.md",
    debugging: "docs/debugging.md",
    gradients: "docs/gradients.md",
    graphs: "docs/graphs.md",
    language: "docs/language.md",
    linker: "docs/linker.md",
    performance: "docs/performance.md",
    shaders: "docs/shaders.md",
    sharing: "docs/sharing.md",
    textures: "docs/textures.md",
    tutorial: "docs/tutorial.md",
    wgpu: "docs/wgpu.md",
}

/// `tests/run` reads what this prints.
#[test]
fn there_is_an_adapter() {
    let device = kernelgraph::Device::gpu().expect("the GPU tests need a wgpu adapter");
    println!("adapter: {device}");
    println!("cooperative matrix shapes: {}", device.capabilities().cooperative_matrices.len());
}
