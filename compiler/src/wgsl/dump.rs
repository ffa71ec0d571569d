//! Saves each kernel's WGSL if `KERNELGRAPH_DUMP_WGSL` names a folder during the build.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{collections::BTreeMap, env, fs};

/// For each path, the kernels that have asked for it: instances and namesakes are numbered.
static SEEN: Mutex<BTreeMap<PathBuf, Vec<u64>>> = Mutex::new(BTreeMap::new());

/// Writes `CRATE/NAME.wgsl`, and the variant that takes the most general paths beside it. This is
/// an aid, so a failure does not fail the build.
pub fn dump(name: &str, standard: &str, general: impl FnOnce() -> String) {
    let Some(root) = env::var_os("KERNELGRAPH_DUMP_WGSL").filter(|root| !root.is_empty()) else {
        return;
    };
    let folder = PathBuf::from(root).join(env::var_os("CARGO_CRATE_NAME").unwrap_or_default());
    let stem = match namesakes_before(folder.join(name), standard) {
        0 => name.to_owned(),
        number => format!("{name}-{number}"),
    };
    // Other builds, and the tests that read the folder, must never see half a file.
    let partial = folder.join(format!("{}.partial", std::process::id()));
    let save = |ending: &str, text: &str| {
        fs::write(&partial, text)?;
        fs::rename(&partial, folder.join(format!("{stem}.{ending}")))
    };
    let written = fs::create_dir_all(&folder)
        .and_then(|()| save("wgsl", standard))
        .and_then(|()| save("general.wgsl", &general()));
    if let Err(error) = written {
        eprintln!("kernelgraph: cannot save the WGSL of `{name}` in {}: {error}", folder.display());
    }
}

fn namesakes_before(path: PathBuf, text: &str) -> usize {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let hash = hasher.finish();
    let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
    let namesakes = seen.entry(path).or_default();
    namesakes.iter().position(|&other| other == hash).unwrap_or_else(|| {
        namesakes.push(hash);
        namesakes.len() - 1
    })
}
