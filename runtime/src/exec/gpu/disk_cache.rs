//! The driver's compiled pipelines, kept in a file between starts of a program.
//!
//! The file is a checksum and the driver's data. The checksum covers the adapter and the driver
//! too, so a stale, truncated or foreign file fails it and is ignored. A file is replaced by
//! renaming, so a reader sees the old one or the new. Trouble with the file is logged, and is never
//! an error.

use super::Gpu;
use crate::error::Problem;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::{fs, io};

/// The file in which a device keeps its pipelines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PipelineCacheFile {
    /// Where it is, or will be once a pipeline is compiled.
    pub path: PathBuf,
    /// How many bytes the device took from it on opening: none if it was missing or unusable.
    pub loaded_bytes: usize,
}

pub(super) struct DiskCache {
    pub cache: wgpu::PipelineCache,
    pub file: PipelineCacheFile,
    /// Whose data it is.
    owner: String,
    changed: AtomicBool,
}

impl DiskCache {
    pub fn open(gpu: &Gpu, folder: &Path) -> Option<Self> {
        let info = gpu.device.adapter_info();
        let supported = gpu.capabilities.features.contains(wgpu::Features::PIPELINE_CACHE);
        let (Some(name), true) = (wgpu::util::pipeline_cache_key(&info), supported) else {
            log::info!("{} has no pipeline cache", info.name);
            return None;
        };
        let (path, owner) =
            (folder.join(name), format!("{} {} {}", info.name, info.driver, info.driver_info));
        let data = load(&path, &owner);
        let descriptor = wgpu::PipelineCacheDescriptor {
            label: Some("kernelgraph"),
            data: data.as_deref(),
            fallback: true,
        };
        let cache = gpu.catching(|| {
            // SAFETY: the checksum shows that the data is what `get_data` gave on this adapter and
            // driver. The folder is trusted like the program's own files, as its option documents.
            Ok::<_, Problem>(unsafe { gpu.device.create_pipeline_cache(&descriptor) })
        });
        let cache = cache.inspect_err(|problem| log::warn!("no pipeline cache: {problem}")).ok()?;
        let file = PipelineCacheFile { path, loaded_bytes: data.map_or(0, |data| data.len()) };
        Some(Self { cache, file, owner, changed: AtomicBool::new(false) })
    }

    pub fn mark_changed(&self) {
        self.changed.store(true, Ordering::Relaxed);
    }

    pub fn save_if_changed(&self) {
        if self.changed.swap(false, Ordering::Relaxed)
            && let Some(data) = self.cache.get_data()
            && let Err(error) = store(&self.file.path, &self.owner, &data)
        {
            log::warn!("the pipeline cache {} was not written: {error}", self.file.path.display());
        }
    }
}

fn checksum(owner: &str, data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    (owner, data).hash(&mut hasher);
    hasher.finish().to_le_bytes()
}

fn load(path: &Path, owner: &str) -> Option<Vec<u8>> {
    let file = fs::read(path).ok()?;
    let data = file.split_first_chunk().filter(|(sum, data)| **sum == checksum(owner, data));
    if data.is_none() {
        log::info!("the pipeline cache {} is stale or damaged, and is ignored", path.display());
    }
    data.map(|(_, data)| data.to_vec())
}

fn store(path: &Path, owner: &str, data: &[u8]) -> io::Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = path.with_extension(format!(
        "{}-{}.tmp",
        std::process::id(),
        WRITES.fetch_add(1, Ordering::Relaxed)
    ));
    fs::write(&draft, [&checksum(owner, data), data].concat())
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
