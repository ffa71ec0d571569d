//! The WGSL of every kernel in the workspace.
//!
//! `.cargo/config.toml` has the macro save each kernel that it builds, so a new one is found with no
//! list to keep. `cargo test` builds the examples and all tests before it runs any.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

pub struct Shader {
    /// Such as `tour/blur.general.wgsl`.
    pub name: String,
    pub text: String,
    pub module: naga::Module,
}

impl Shader {
    /// `None` if it needs a capability beyond these.
    pub fn within(&self, capabilities: Capabilities) -> Option<ModuleInfo> {
        Validator::new(ValidationFlags::all(), capabilities).validate(&self.module).ok()
    }
}

pub fn all() -> &'static [Shader] {
    static ALL: LazyLock<Vec<Shader>> = LazyLock::new(read);
    &ALL
}

fn read() -> Vec<Shader> {
    let root = std::env::var_os("KERNELGRAPH_DUMP_WGSL").expect("run cargo inside the checkout");
    let root = Path::new(&root);
    let entries = |folder: &Path| {
        let entries = fs::read_dir(folder).unwrap_or_else(|error| {
            panic!("{}: {error}; `touch macros/src/lib.rs` and rebuild", folder.display())
        });
        entries.map(|entry| entry.unwrap().path()).collect::<Vec<_>>()
    };
    let mut shaders = Vec::new();
    let files = entries(root).into_iter().flat_map(|folder| entries(&folder));
    for path in files.filter(|path| path.extension().is_some_and(|ending| ending == "wgsl")) {
        let name = path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
        let text = fs::read_to_string(&path).unwrap();
        let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|e| panic!("{name}: {e}"));
        let shader = Shader { name, text, module };
        assert!(shader.within(Capabilities::all()).is_some(), "{} is not valid", shader.name);
        shaders.push(shader);
    }
    shaders.sort_by(|a, b| a.name.cmp(&b.name));
    let own = shaders.iter().find(|shader| shader.name == "tooling/saxpy.wgsl");
    assert_eq!(
        own.map(|shader| &*shader.text),
        Some(super::snapshots::Saxpy::WGSL),
        "stale folder"
    );
    shaders
}
