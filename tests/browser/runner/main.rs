//! Runs suites of tests in headless Chromium: `runner SUITE.wasm... [--quick] [FILTER...]`.
//!
//! It runs as many suites at a time as there are cores, and fails unless some test ran and all passed.

mod chromium;
mod page;

use chromium::SOFTWARE_WEBGPU;
use page::{Page, Verdict};
use std::error::Error;
use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;
use std::{env, thread};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Tests in a module of this name get a browser that has no WebGPU.
const WITHOUT_WEBGPU: &str = "without_webgpu::";

/// Which tests to run.
struct Selection {
    /// Parts of their names. With none, all are taken.
    filters: Vec<String>,
    is_quick: bool,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: Vec<String>,
}

fn main() -> Result<()> {
    let (suites, mut filters): (Vec<_>, Vec<_>) =
        env::args().skip(1).partition(|argument| argument.ends_with(".wasm"));
    let is_quick = filters.extract_if(.., |argument| argument == "--quick").count() > 0;
    let selection = Selection { filters, is_quick };
    let (waiting, tally) = (Mutex::new(suites.iter()), Mutex::new(Tally::default()));
    let next_suite = || waiting.lock().unwrap().next();
    let work = || {
        std::iter::from_fn(next_suite).try_for_each(|it| run_suite(it.as_ref(), &selection, &tally))
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })?;

    let Tally { passed, failed } = tally.into_inner().unwrap();
    println!("\n{passed} passed and {} failed in Chromium", failed.len());
    failed.iter().for_each(|test| println!("    {test}"));
    match (passed, failed.len()) {
        (0, 0) => Err("no test was chosen".into()),
        (_, 0) => Ok(()),
        _ => Err("some tests failed".into()),
    }
}

fn run_suite(wasm: &Path, selection: &Selection, tally: &Mutex<Tally>) -> Result<()> {
    let folder = wasm.with_extension("page");
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).out_name("suite").web(true)?.omit_default_module_path(false);
    bindgen.demangle(false).generate(&folder)?;

    let open = |has_webgpu| {
        let flags = if has_webgpu { SOFTWARE_WEBGPU } else { &[] };
        Page::open(&folder, &folder.join(format!("profile-{has_webgpu}")), flags)
    };
    let (page, mut tests) = open(true)?;
    let Selection { filters, is_quick } = selection;
    tests.retain(|test| filters.is_empty() || filters.iter().any(|it| test.contains(it)));
    tests.sort();
    let mut pages = [None, Some(page)];
    for test in tests {
        if *is_quick && is_slow(&test) {
            skips::excuse(&test, "it is slow in a browser")?;
            continue;
        }
        let has_webgpu = !test.contains(WITHOUT_WEBGPU);
        let kept = &mut pages[usize::from(has_webgpu)];
        let page = match kept {
            Some(page) => page,
            None => kept.insert(open(has_webgpu)?.0),
        };
        let start = Instant::now();
        let verdict = page.run(&test)?;
        kept.take_if(|_| !verdict.has_passed);
        match judge(&test, verdict) {
            Ok(()) => {
                println!("test {test} ... ok ({:.1?})", start.elapsed());
                tally.lock().unwrap().passed += 1;
            }
            Err(log) => {
                println!("test {test} ... FAILED\n{log}\n");
                tally.lock().unwrap().failed.push(test);
            }
        }
    }
    Ok(())
}

/// The last line of the list that fits the test decides.
fn is_slow(test: &str) -> bool {
    let lines = include_str!("../slow.txt").lines();
    let mut rules = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let rule = rules.rfind(|rule| test.starts_with(rule.trim_start_matches('+')));
    rule.is_some_and(|rule| !rule.starts_with('+'))
}

/// A test that left a part out is held to the same list as it is natively.
fn judge(test: &str, Verdict { has_passed, log }: Verdict) -> std::result::Result<(), String> {
    if !has_passed {
        return Err(log);
    }
    let mut causes = log.lines().filter_map(|line| line.strip_prefix(skips::MARK_IN_A_PAGE));
    causes.try_for_each(|cause| skips::excuse(test, cause))
}
