//! Finds a model's files, in a folder or on Hugging Face. What is fetched stays in the hub's usual cache.

use anyhow::{Context, Result, bail, ensure};
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientSync, HFError};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::{Path, PathBuf};

/// Where a model is.
pub enum Source {
    Folder(PathBuf),
    Hub(String),
}

impl Source {
    /// A folder if there is one of that name, and otherwise a name such as `openai-community/gpt2`.
    pub fn new(name: &str) -> Result<Self> {
        if Path::new(name).is_dir() {
            return Ok(Self::Folder(name.into()));
        }
        let is_name = name.matches('/').count() <= 1 && name.starts_with(char::is_alphanumeric);
        ensure!(is_name && !Path::new(name).exists(), "there is no folder `{name}`");
        Ok(Self::Hub(name.to_owned()))
    }

    /// The path of one of its files.
    pub fn file(&self, file: &str) -> Result<PathBuf> {
        match self {
            Self::Folder(folder) if folder.join(file).is_file() => Ok(folder.join(file)),
            Self::Folder(folder) => bail!("the folder `{}` has no `{file}`", folder.display()),
            Self::Hub(name) => fetch(name, file),
        }
    }
}

fn fetch(name: &str, file: &str) -> Result<PathBuf> {
    let (owner, model) = hf_hub::split_id(name);
    let repository = HFClientSync::new()?.model(owner, model);
    let request = || repository.download_file().filename(file);
    if let Ok(cached) = request().local_files_only(true).send() {
        return Ok(cached);
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}")?;
    let bar = ProgressBar::no_length().with_style(style).with_message(file.to_owned());
    let outcome = request().progress(Download(bar.clone())).send();
    bar.finish_and_clear();
    match outcome {
        Err(HFError::EntryNotFound { .. }) => {
            bail!("Hugging Face has no `{file}` for a model `{name}`")
        }
        Err(
            HFError::RepoNotFound { .. } | HFError::AuthRequired { .. } | HFError::Forbidden { .. },
        ) => {
            bail!("`{name}` is neither a folder nor a model that Hugging Face lets you fetch")
        }
        Err(error @ HFError::Request { .. }) => Err(error).context(format!(
            "cannot reach Hugging Face for `{file}` of `{name}`; is the network up?"
        )),
        outcome => outcome.with_context(|| format!("cannot fetch `{file}` of `{name}`")),
    }
}

struct Download(ProgressBar);

impl ProgressHandler for Download {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => {
                files.iter().for_each(|it| self.0.set_position(it.bytes_completed))
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => {
                self.0.set_position(*bytes_completed)
            }
            DownloadEvent::Complete => {}
        }
    }
}
