//! The device time of a run's steps and transfers: as data, as a table and as a trace.

use crate::exec::{Capabilities, Subject, Timing};
use crate::ordering::sort_by_number;
use crate::recording::{Node, NodeRef};
use crate::schedule::{Script, Task, Work};
use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Write};
use std::time::Duration;

/// How long each step of one run took on the device. It prints as a table.
///
/// A profiled run keeps its steps from overlapping, so it can take longer than a plain one.
///
/// ```
/// use kernelgraph::{SpanKind, prelude::*};
///
/// let g = Graph::new(&Device::cpu());
/// g.set_profiling(true);
/// let x = g.scratch(1000);
/// let filling = g.label(g.fill(x, 1.0_f32), "ones");
/// g.read(x);
///
/// let results = g.run()?;
/// let profile = results.profile().expect("profiling is on");
/// let span = profile.spans().iter().find(|span| span.kind == SpanKind::Fill).unwrap();
/// assert_eq!(span.name, "ones");
/// assert_eq!(profile.time_of(filling), Some(span.duration));
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Profile {
    device: String,
    has_timestamps: bool,
    spans: Vec<Span>,
}

/// One step of a run, one call of `algo`, or one upload before the run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Span {
    /// Its label, or else its kernel's name or what it does. Fused maps are joined with ` + `.
    pub name: String,
    /// What it does.
    pub kind: SpanKind,
    /// When it began, counted from the first span.
    pub start: Duration,
    /// How long the device spent on it, in all passes if it lies in a loop.
    pub duration: Duration,
    /// For a call of `algo`, the steps that it took.
    pub parts: Vec<Span>,
    nodes: Vec<NodeRef>,
}

/// What a [`Span`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpanKind {
    /// From the host to the device: an `upload`, or a write to an `input`.
    Upload,
    /// A kernel, a fused chain of maps, a call of `algo`, or the test of a loop's flag.
    Dispatch,
    /// Within the device: a `copy`, or the restoring of an upload or input that the run changes.
    Copy,
    /// A `fill`, or the clearing of `zeros` or `scratch`.
    Fill,
    /// From the device to the host.
    Readback,
}

impl SpanKind {
    fn name(self) -> &'static str {
        match self {
            Self::Upload => "upload",
            Self::Dispatch => "dispatch",
            Self::Copy => "copy",
            Self::Fill => "fill",
            Self::Readback => "readback",
        }
    }
}

impl Profile {
    pub(super) fn new(script: &Script, device: &Capabilities, mut timings: Vec<Timing>) -> Self {
        sort_by_number(&mut timings, |timing| timing.time.start.as_nanos() as u64);
        let origin = timings.first().map_or(Duration::ZERO, |first| first.time.start);
        // An upload is timed chunk by chunk.
        let mut spans = BTreeMap::new();
        for Timing { subject, time } in timings {
            spans
                .entry(subject)
                .or_insert_with(|| Span::new(script, subject, time.start - origin))
                .duration += time.end - time.start;
        }
        let has_timestamps = device.features.contains(wgpu::Features::TIMESTAMP_QUERY);
        Self { device: device.name.clone(), has_timestamps, spans: join_algorithms(script, spans) }
    }

    /// Whether the device has timestamps. Without them a profile has no spans.
    pub fn has_timestamps(&self) -> bool {
        self.has_timestamps
    }

    /// The uploads since the last profiled run, and then the steps in the order that they ran.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The time of all spans of one kind.
    pub fn total(&self, kind: SpanKind) -> Duration {
        self.spans.iter().filter(|span| span.kind == kind).map(|span| span.duration).sum()
    }

    /// The time of a node or, if it was fused, of its whole chain. `None` if it was dropped or not
    /// timed.
    pub fn time_of<K>(&self, node: Node<K>) -> Option<Duration> {
        let steps = self.spans.iter().flat_map(|span| match &span.parts[..] {
            [] => std::slice::from_ref(span),
            parts => parts,
        });
        let spans = steps.filter(|span| span.nodes.contains(&node.inner));
        spans.map(|span| span.duration).reduce(|sum, duration| sum + duration)
    }

    /// JSON in Chrome's trace format, which Perfetto opens. The spans of a loop, each with the time of
    /// all its passes, stand one after another.
    pub fn chrome_trace(&self) -> String {
        let process =
            json_string(&if self.has_timestamps { self.device.clone() } else { self.to_string() });
        let mut json = format!(
            r#"{{"traceEvents":[{{"name":"process_name","ph":"M","pid":1,"args":{{"name":{process}}}}}"#
        );
        let mut end = Duration::ZERO;
        for span in &self.spans {
            // A span sums its passes or its parts, and Perfetto drops events that overlap.
            let start = span.start.max(end);
            end = start + span.duration;
            let (name, kind, start, duration) =
                (json_string(&span.name), span.kind.name(), micros(start), micros(span.duration));
            let event = format!(
                r#"{{"name":{name},"cat":"{kind}","ph":"X","pid":1,"tid":1,"ts":{start:.3},"dur":{duration:.3}}}"#
            );
            json.extend([",\n", &event]);
        }
        json + "]}\n"
    }
}

impl Span {
    fn new(script: &Script, subject: Subject, start: Duration) -> Self {
        let (name, kind, nodes) = match subject {
            Subject::Upload(root) => {
                (format!("upload {}", script.root_name(root)), SpanKind::Upload, Vec::new())
            }
            Subject::Turn(turn) => {
                let step = script.schedule.step(turn);
                let kind = match script.schedule.work(step) {
                    Work::Copy(_) | Work::Restore { .. } => SpanKind::Copy,
                    Work::Fill(_) | Work::Clear { .. } => SpanKind::Fill,
                    Work::Read(_) => SpanKind::Readback,
                    _ => SpanKind::Dispatch,
                };
                let (graph, recorded) = (script.recording.id, &script.recording.nodes);
                let nodes = script.schedule.nodes(step);
                let nodes = nodes.map(|node| NodeRef { graph, index: recorded[node].call });
                (script.name(step), kind, nodes.collect())
            }
        };
        Self { name, kind, start, duration: Duration::ZERO, parts: Vec::new(), nodes }
    }
}

/// Puts the steps of each call of `algo` into one span, which stands where the first did.
fn join_algorithms(script: &Script, steps: BTreeMap<Subject, Span>) -> Vec<Span> {
    let (mut spans, mut places) = (Vec::new(), HashMap::new());
    for (subject, span) in steps {
        let step = match subject {
            Subject::Turn(turn) => Some(script.schedule.step(turn)),
            Subject::Upload(_) => None,
        };
        let tasks = || step.into_iter().flat_map(|step| script.schedule.tasks(step));
        let Some((call, algorithm)) = tasks().find_map(|task| script.algorithm_call(task)) else {
            spans.push(span);
            continue;
        };
        let place = *places.entry(call).or_insert_with(|| {
            let (name, kind, duration) = (algorithm.to_owned(), SpanKind::Dispatch, Duration::ZERO);
            spans.push(Span { name, kind, duration, nodes: Vec::new(), ..span.clone() });
            spans.len() - 1
        });
        // The user's maps that are fused into it keep their names, on the side where they run.
        let (whole, is_users) =
            (&mut spans[place], |task: &&Task| script.algorithm_call(task).is_none());
        let before = tasks().take_while(is_users).map(|task| script.task_name(task));
        let after =
            tasks().skip_while(is_users).filter(is_users).map(|task| script.task_name(task));
        whole.name =
            before.chain([whole.name.clone()]).chain(after).collect::<Vec<_>>().join(" + ");
        whole.duration += span.duration;
        whole.nodes.extend(&span.nodes);
        whole.parts.push(span);
    }
    spans
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.has_timestamps {
            return write!(
                f,
                "{} has no timestamps (wgpu's TIMESTAMP_QUERY), so nothing was timed",
                self.device
            );
        }
        let total = micros(self.spans.iter().map(|span| span.duration).sum());
        writeln!(f, "{:>12}  {:>6}  {:<8}  step", "time (µs)", "share", "kind")?;
        for span in &self.spans {
            let (time, kind) = (micros(span.duration), span.kind.name());
            let share = 100.0 * time / total.max(f64::MIN_POSITIVE);
            writeln!(
                f,
                "{time:>12.1}  {share:>5.1}%  {kind:<8}  {}",
                super::report::one_line(&span.name)
            )?;
        }
        write!(f, "{total:>12.1}  in all, on {}", self.device)
    }
}

fn micros(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

fn json_string(text: &str) -> String {
    let mut json = String::from('"');
    for character in text.chars() {
        // Writing to a `String` cannot fail.
        let _ = match character {
            '"' | '\\' => write!(json, "\\{character}"),
            ..' ' => write!(json, "\\u{:04x}", character as u32),
            _ => json.write_char(character),
        };
    }
    json + "\""
}
