//! One suite, served on loopback and open in a browser of its own.

use crate::chromium::Chromium;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};
use tiny_http::{Header, Method, Request, Response, Server};

/// Far more than any test takes, unless it hangs.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Page {
    _browser: Chromium,
    server: Server,
    /// Where wasm-bindgen left the suite.
    folder: PathBuf,
    /// The page waits for the answer to this, which names its next test.
    last_post: Option<Request>,
}

pub struct Verdict {
    /// If not, the page is unfit for another test.
    pub has_passed: bool,
    pub log: String,
}

impl Page {
    /// Also gives the paths of its tests.
    pub fn open(folder: &Path, profile: &Path, flags: &[&str]) -> io::Result<(Self, Vec<String>)> {
        let server = Server::http("127.0.0.1:0").map_err(io::Error::other)?;
        let browser = Chromium::open(&format!("http://{}/", server.server_addr()), profile, flags)
            .map_err(|error| io::Error::other(format!("`chromium` did not start: {error}")))?;
        let mut page = Self { _browser: browser, server, folder: folder.into(), last_post: None };
        match page.next_verdict()? {
            Verdict { has_passed: true, log } => Ok((page, log.lines().map(Into::into).collect())),
            Verdict { log, .. } => Err(io::Error::other(format!("the page did not load: {log}"))),
        }
    }

    pub fn run(&mut self, test: &str) -> io::Result<Verdict> {
        self.last_post.take().expect("the page is waiting").respond(Response::from_string(test))?;
        self.next_verdict()
    }

    /// Serves files until the page posts.
    fn next_verdict(&mut self) -> io::Result<Verdict> {
        while let Some(mut request) = self.server.recv_timeout(PATIENCE)? {
            if *request.method() == Method::Post {
                let log = io::read_to_string(request.as_reader())?;
                let has_passed = self.last_post.insert(request).url() != "/failed";
                return Ok(Verdict { has_passed, log });
            }
            let (content, kind) = match request.url() {
                "/" => (include_bytes!("page.html").to_vec(), "text/html"),
                "/suite.js" => (fs::read(self.folder.join("suite.js"))?, "text/javascript"),
                "/suite_bg.wasm" => {
                    (fs::read(self.folder.join("suite_bg.wasm"))?, "application/wasm")
                }
                _ => {
                    request.respond(Response::empty(404))?;
                    continue;
                }
            };
            let kind = Header::from_bytes("content-type", kind).expect("both are ASCII");
            request.respond(Response::from_data(content).with_header(kind))?;
        }
        Ok(Verdict { has_passed: false, log: format!("no answer in {PATIENCE:?}") })
    }
}
