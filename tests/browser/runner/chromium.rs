//! Starts a headless Chromium that can resolve no host but the loopback address.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs, io};

const FLAGS: &[&str] = &[
    "--headless",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--no-first-run",
    "--disable-quic",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
];

/// WebGPU on SwiftShader, the software driver that comes with Chromium.
pub const SOFTWARE_WEBGPU: &[&str] =
    &["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--enable-features=Vulkan"];

/// A running browser, which is stopped when this is dropped.
pub struct Chromium(Child);

impl Chromium {
    /// It empties the folder `profile` first.
    pub fn open(address: &str, profile: &Path, flags: &[&str]) -> io::Result<Self> {
        let _ = fs::remove_dir_all(profile);
        fs::create_dir_all(profile)?;
        let mut command = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
        command.args(FLAGS).args(flags).arg(format!("--user-data-dir={}", profile.display()));
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&fs::metadata(profile)?) == 0 {
            // It will not start as root otherwise.
            command.arg("--no-sandbox");
        }
        command.arg(address).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
