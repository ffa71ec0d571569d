//! The WGSL of every kernel in the workspace.
//!
//! Cargo checks every crate afresh while the macro saves each kernel in an empty folder. So a new
//! kernel is found with no list to keep, and nothing that an earlier build wrote is read.
//!
//! That takes a minute. `KERNELGRAPH_SHADERS=DIR` tests the shaders saved in `DIR` instead, such as
//! `$PWD/target/wgsl`.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;
use std::{env, fs};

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
    static ALL: LazyLock<Vec<Shader>> =
        LazyLock::new(|| match env::var_os("KERNELGRAPH_SHADERS") {
            Some(folder) => read(folder.as_ref()),
            None => of_the_workspace(),
        });
    &ALL
}

fn of_the_workspace() -> Vec<Shader> {
    // A new value of the variable is what makes Cargo expand every kernel again.
    let name = format!("wgsl-{}", UNIX_EPOCH.elapsed().unwrap().as_nanos());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["check", "--quiet", "--workspace", "--exclude=fluid"]);
    cargo.args(["--tests", "--examples", "--benches"]);
    let output = cargo.env("KERNELGRAPH_DUMP_WGSL", &folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let shaders = read(&folder);
    fs::remove_dir_all(folder).unwrap();

    // A library, a test, an example and the benchmark.
    for program in ["kernelgraph/", "language/", "tour/", "speed/"] {
        let is_there = shaders.iter().any(|shader| shader.name.starts_with(program));
        assert!(is_there, "the build saved no shader in {program}");
    }
    let own = shaders.iter().find(|shader| shader.name == "tooling/saxpy.wgsl");
    assert_eq!(own.map(|shader| &*shader.text), Some(super::snapshots::Saxpy::WGSL));
    shaders
}

/// Every `CRATE/NAME.wgsl` under `root`, in order.
fn read(root: &Path) -> Vec<Shader> {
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
    shaders
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
    entries.map(|entry| entry.unwrap().path()).collect()
}
