//! Chromium compiles every kernel that needs no native-only feature, and runs a few.
//!
//! Its compiler is stricter than naga: it checks uniformity and constant expressions. The page is
//! served on loopback, and the browser can resolve no other host.

use crate::chromium::{Chromium, SOFTWARE_WEBGPU};
use crate::shaders::{self, Shader};
use crate::snapshots;
use naga::valid::Capabilities;
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Answers one request, and gives its body.
fn answer(mut stream: &TcpStream, work: &str) -> io::Result<Vec<u8>> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> =
        lines.take_while(|line| !line.is_empty()).map(|l| l.to_lowercase()).collect();
    let len = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; len.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let wants_work = head.first().is_some_and(|line| line.starts_with("get /work "));
    let reply = if wants_work { work } else { include_str!("browser.html") };
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/html; charset=utf-8\r\nconnection: close";
    write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{reply}", reply.len())?;
    Ok(body)
}

/// What the page made of `work`, or `None` if there is no browser.
fn in_browser(work: &Value) -> Option<Value> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let profile = Path::new(env!("CARGO_TARGET_TMPDIR")).join("chromium");
    let _browser = match Chromium::open(&address, &profile, SOFTWARE_WEBGPU) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
        browser => browser.unwrap(),
    };
    let (work, (sender, outcomes)) = (work.to_string(), mpsc::channel());
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // A browser opens connections that it may never use, so each gets a thread.
            let (work, sender) = (work.clone(), sender.clone());
            thread::spawn(move || {
                let body = answer(&stream, &work).unwrap_or_default();
                serde_json::from_slice::<Value>(&body).map(|outcome| sender.send(outcome))
            });
        }
    });
    Some(outcomes.recv_timeout(Duration::from_secs(600)).expect("the page should report back"))
}

/// A line of `threads` in `groups` workgroups, then `words`: the start of every module's `Launch`.
fn job(code: &str, [groups, threads]: [u32; 2], words: &[u32], buffers: &[&[u32]]) -> Value {
    let launch = [&[groups, 1, 1, groups, threads, 1, 1, 0], words].concat();
    json!({ "code": code, "launch": launch, "buffers": buffers })
}

/// Jobs, each with the words that its last buffer should end with.
fn jobs() -> [(Value, Vec<u32>); 3] {
    let floats = |f: fn(f32) -> f32| (0..510).map(|i| f(i as f32).to_bits()).collect::<Vec<_>>();
    let (x, y) = (floats(|i| i), floats(|i| 1000.0 - i));
    let saxpy = job(snapshots::Saxpy::WGSL, [1, 510], &[2f32.to_bits()], &[&x, &y]);

    let energy =
        job(snapshots::BlockEnergy::WGSL, [2, 512], &[510, 2], &[&floats(|i| i % 8.0), &[0, 0]]);
    let sum =
        |block: std::ops::Range<u32>| (block.map(|i| (i % 8).pow(2)).sum::<u32>() as f32).to_bits();

    let bytes = job(snapshots::NumberBytes::WGSL, [1, 8], &[7], &[&[u32::MAX; 2]]);
    [
        (saxpy, floats(|i| 1000.0 + i)),
        (energy, vec![sum(0..256), sum(256..510)]),
        (bytes, [[0, 1, 2, 3], [4, 5, 6, 255]].map(u32::from_le_bytes).into()),
    ]
}

/// Chromium's own limit, far beyond the 8 KiB of variables that WGSL promises.
fn has_huge_array(shader: &Shader) -> bool {
    use naga::{ArraySize::Constant, TypeInner::Array};
    let mut types = shader.module.types.iter().map(|(_, ty)| &ty.inner);
    types.any(|ty| matches!(ty, Array { size: Constant(len), .. } if len.get() >= 65_536))
}

#[test]
fn chromium_compiles_every_portable_kernel_and_runs_some() {
    // The software adapter has subgroups but no `f16`.
    let capabilities = Capabilities::default() | Capabilities::SUBGROUP;
    let is_portable =
        |shader: &&Shader| shader.within(capabilities).is_some() && !has_huge_array(shader);
    let mut compile = Vec::new();
    for shader in shaders::all().iter().filter(is_portable) {
        // naga refuses this directive, so only a build for the web writes it.
        let needs_subgroups = shader.within(Capabilities::default()).is_none();
        let directive = if needs_subgroups { "enable subgroups; " } else { "" };
        compile.push(json!({ "name": shader.name, "code": format!("{directive}{}", shader.text) }));
    }
    let control = "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) \
                   { if i == 0 { workgroupBarrier(); } }";
    compile.push(json!({ "name": "control", "code": control }));
    let (run, expected): (Vec<_>, Vec<_>) = jobs().into_iter().unzip();

    let Some(outcome) = in_browser(&json!({ "compile": compile, "run": run })) else {
        return skips::cannot_run("there is no `chromium` on PATH, and CHROMIUM names no browser");
    };
    let errors = outcome["errors"].as_array().unwrap().iter().map(|error| error.as_str().unwrap());
    let (planted, errors): (Vec<_>, Vec<_>) =
        errors.partition(|error| error.starts_with("control:"));
    assert!(errors.is_empty(), "{errors:#?}");
    assert_eq!(planted.len(), 1, "the browser should refuse a barrier that one thread reaches");
    assert_eq!(outcome["compiled"], compile.len());
    assert_eq!(outcome["results"], json!(expected));
    println!("Chromium compiled {} shaders", compile.len() - 1);
}
