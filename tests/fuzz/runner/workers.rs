//! Runs cases on all cores, in processes of their own.
//!
//! A kernel that loses the device, crashes the driver or hangs costs only its own seed. A worker is
//! this program again, running the same test: it reads seeds, and answers each with a line.

use crate::case::{Case, compare};
use kernelgraph::Device;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{env, thread};

const IS_WORKER: &str = "KERNELGRAPH_FUZZ_WORKER";
/// Tells a worker's answers from what the test harness prints.
const MARK: &str = "verdict: ";
/// Far more than any case takes, unless it hangs.
const PATIENCE: Duration = Duration::from_secs(300);

enum Verdict {
    Right,
    Wrong(String),
    /// The worker's device can no longer be trusted.
    Broken(String),
}

impl Verdict {
    fn to_line(&self) -> String {
        let text = match self {
            Self::Right => String::new(),
            Self::Wrong(what) => format!("wrong: {what}"),
            Self::Broken(what) => format!("broken: {what}"),
        };
        format!("{MARK}{}", text.replace('\n', " "))
    }

    fn from_line(line: &str) -> Option<Self> {
        Some(match line.split_once(MARK)?.1.split_once(": ") {
            None => Self::Right,
            Some(("wrong", what)) => Self::Wrong(what.into()),
            Some((_, what)) => Self::Broken(what.into()),
        })
    }
}

struct Worker {
    process: Child,
    verdicts: mpsc::Receiver<Verdict>,
}

impl Worker {
    fn start(test: &str) -> io::Result<Self> {
        let mut process = Command::new(env::current_exe()?)
            .args(["--exact", test, "--nocapture"])
            .env(IS_WORKER, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        let (sender, verdicts) = mpsc::channel();
        thread::spawn(move || {
            let mut verdicts =
                output.lines().map_while(Result::ok).filter_map(|line| Verdict::from_line(&line));
            verdicts.try_for_each(|verdict| sender.send(verdict))
        });
        Ok(Self { process, verdicts })
    }

    fn judge(&mut self, seed: u64) -> Verdict {
        // If the worker has died, the wait below says so.
        let _ = writeln!(self.process.stdin.as_ref().expect("it is piped"), "{seed}");
        self.verdicts.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            Verdict::Broken(match error {
                mpsc::RecvTimeoutError::Timeout => format!("no answer in {PATIENCE:?}"),
                mpsc::RecvTimeoutError::Disconnected => match self.process.wait() {
                    Ok(status) => format!("the process ended with {status}"),
                    Err(error) => error.to_string(),
                },
            })
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn serve(device: &Device, cases: &[&Case]) {
    for seed in io::stdin().lines().map_while(Result::ok) {
        let case = cases.iter().find(|case| Ok(case.seed) == seed.parse());
        let verdict = match compare(device, case.expect("both processes have the same cases")) {
            Ok(None) => Verdict::Right,
            Ok(Some(difference)) => Verdict::Wrong(difference),
            Err(error) => Verdict::Broken(error.to_string()),
        };
        println!("{}", verdict.to_line());
    }
}

/// Writes past the harness's capture, so that a run which is cut short has still told what it found.
fn report(test: &str, text: &str) {
    let _ = io::stderr().write_all(format!("{test}: {text}\n").as_bytes());
}

/// Runs `cases` on devices that `open` gives. `test` is the name of the calling test.
pub fn assert_all_match(test: &str, open: fn() -> Device, cases: &[&Case]) {
    if env::var_os(IS_WORKER).is_some() {
        return serve(&open(), cases);
    }
    let waiting = Mutex::new(cases.iter());
    let next_case = || waiting.lock().unwrap().next();
    let (failed, times) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let supervise = || {
        let mut idle = None;
        while let Some(Case { seed, family, file, .. }) = next_case() {
            let mut worker = idle.take().unwrap_or_else(|| Worker::start(test).unwrap());
            let start = Instant::now();
            let verdict = worker.judge(*seed);
            times.lock().unwrap().push((start.elapsed(), seed));
            if let Verdict::Wrong(what) | Verdict::Broken(what) = &verdict {
                report(test, &format!("seed {seed} ({family}): {what}\n    in {file}"));
                failed.lock().unwrap().push(*seed);
            }
            if !matches!(verdict, Verdict::Broken(_)) {
                idle = Some(worker);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(supervise);
        }
    });

    let (mut failed, mut times) = (failed.into_inner().unwrap(), times.into_inner().unwrap());
    failed.sort_unstable();
    times.sort_unstable();
    let slowest = times.iter().rev().take(5).map(|(time, seed)| format!("{seed} ({time:.1?})"));
    let slowest = slowest.collect::<Vec<_>>().join(", ");
    println!(
        "{test}: {} of {} seeds failed; the slowest were {slowest}",
        failed.len(),
        times.len()
    );
    let seeds: Vec<_> = failed.iter().map(u64::to_string).collect();
    assert!(failed.is_empty(), "to try again: {}={}", crate::seeds::VARIABLE, seeds.join(","));
}
