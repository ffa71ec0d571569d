//! The shader's side of the report buffer, whose layout [`kernelgraph_abi::report`] gives.
//!
//! A thread keeps its first fault in variables of its own, which keeps each check cheap. It
//! publishes the fault before each barrier, so that a cause comes before its effects in other
//! threads, and at its end.

use super::text::Code;
use super::writer::Writer;
use crate::ir::{SiteId, file_and_line};
use kernelgraph_abi::markup::{Blank, Choice, SUFFIX};
use kernelgraph_abi::report::{
    ALWAYS_ZERO, DROPPED, FAULT_WORDS, FAULTS, HEAD_WORDS, LOG, LOG_LENGTH,
};
use proc_macro2::Span;
use std::collections::BTreeMap;
use std::fmt::Write;

const NO_SITE: &str = "0xffffffffu";

/// Mesa 22 takes exponential time over a row of loops, as each goes on with the count of passes that
/// the one before it left. A loop within a loop hides that count, so one ends each row of this many.
/// The loops that watch them make a row up to twice as long.
const LOOPS_IN_A_ROW: usize = 6;

pub const MOST_FAULT_OPERANDS: usize = FAULT_WORDS - HEAD_WORDS;

pub struct Reporter {
    /// The number of the first loop.
    sites: usize,
    /// The file and line of each watched loop. The first stands for loops of the writer's own.
    pub loops: Vec<(String, u32)>,
    /// Function names, by the number of operand words.
    checks: BTreeMap<usize, String>,
    prints: BTreeMap<usize, String>,
    thread: String,
    fault_site: String,
    loop_site: String,
    check_loops: String,
    end_row: String,
    /// The loops since the last call of `end_row`.
    row: usize,
    report_fault: String,
}

impl Reporter {
    pub fn new(w: &mut Writer, sites: usize, kernel: Span) -> Self {
        let [thread, fault_site, loop_site, check_loops, end_row, report_fault] = [
            "this_thread",
            "fault_site",
            "last_loop",
            "check_loops",
            "end_row_of_loops",
            "report_fault",
        ]
        .map(|name| w.names.global(name));
        let (checks, prints) = Default::default();
        let loops = vec![file_and_line(kernel)];
        Self {
            sites,
            loops,
            checks,
            prints,
            thread,
            fault_site,
            loop_site,
            check_loops,
            end_row,
            row: 0,
            report_fault,
        }
    }

    fn check_function(&mut self, w: &mut Writer, words: usize) -> &str {
        self.checks.entry(words).or_insert_with(|| w.names.global(&format!("check{words}")))
    }

    pub fn check(&mut self, w: &mut Writer, holds: Code, site: SiteId, words: Vec<Code>) {
        let function = self.check_function(w, words.len());
        let args: Vec<_> = [holds, Code::number(site.0.into())].into_iter().chain(words).collect();
        w.out.line(format!("{};", Code::call(function, &args)));
    }

    pub fn print(&mut self, w: &mut Writer, site: SiteId, words: Vec<Code>) {
        let count = words.len();
        let function =
            self.prints.entry(count).or_insert_with(|| w.names.global(&format!("print{count}")));
        let args: Vec<_> = [Code::number(site.0.into())].into_iter().chain(words).collect();
        w.out.line(format!("{};", Code::call(function, &args)));
    }

    /// Notes the loop that is about to start.
    pub fn enter_loop(&mut self, w: &mut Writer, span: Span) {
        let place = file_and_line(span);
        if self.loops.last() != Some(&place) {
            self.loops.push(place);
        }
        let site = self.sites + self.loops.len() - 1;
        w.out.line_when(Choice::Watch, format!("{} = {site}u;", self.loop_site));
    }

    /// Faults if the driver has cut some loop short.
    pub fn check_loops(&self, w: &mut Writer) {
        w.out.line_when(Choice::Watch, format!("{}();", self.check_loops));
    }

    /// The same, for a kernel that has loops only on a device without float atomics.
    pub fn check_emulated_atomics(&self, w: &mut Writer) {
        let call = Choice::FloatAtomics.either("", &format!("{}();", self.check_loops));
        w.out.line_when(Choice::Watch, call);
    }

    /// Notes that this many loops have just been written, or called.
    pub fn after_loops(&mut self, w: &mut Writer, count: usize) {
        self.row = self.row.saturating_add(count);
        if self.row >= LOOPS_IN_A_ROW {
            self.row = 0;
            w.out.line_when(Choice::Watch, format!("{}();", self.end_row));
        }
    }

    pub fn has_faulted(&self) -> Code {
        Code::atom(&self.fault_site).binary("!=", &Code::atom(NO_SITE))
    }

    pub fn start_thread(&self, w: &mut Writer, index: &Code) {
        w.out.line_when(Choice::Reports, format!("{} = {index};", self.thread));
    }

    pub fn publish(&self, w: &mut Writer) {
        w.out.line_when(Choice::Reports, format!("{}();", self.report_fault));
    }

    /// The variables and functions behind all of the above.
    pub fn definitions(&mut self, w: &mut Writer, faults: bool, watches: bool) -> String {
        if !faults && self.prints.is_empty() {
            return String::new();
        }
        let mut text = format!("var<private> {}: u32;\n", self.thread);
        let watch = watches.then(|| self.define_watch(w));
        if faults {
            self.define_faults(w, &mut text);
        }
        text.extend(watch);
        for (&words, name) in &self.prints {
            self.define_print(name, words, &mut text);
        }
        Choice::Reports.when(&text)
    }

    fn define_faults(&self, w: &mut Writer, text: &mut String) {
        let Self { thread, fault_site: site, report_fault, .. } = self;
        let operands = w.names.global("fault_operands");
        let most = self.checks.keys().copied().max().unwrap_or(0);
        let _ = writeln!(text, "var<private> {site} = {NO_SITE};");
        let _ = writeln!(text, "var<private> {operands}: array<u32, {}>;\n", most.max(1));
        for (&words, name) in &self.checks {
            let _ = writeln!(text, "fn {name}(_holds: bool, _site: u32{}) {{", parameters(words));
            let _ = writeln!(
                text,
                "    if !_holds & ({site} == {NO_SITE}) {{\n        {site} = _site;"
            );
            for at in 0..words {
                let _ = writeln!(text, "        {operands}[{at}] = _word{at};");
            }
            text.push_str("    }\n}\n\n");
        }
        let operands = (0..most).map(|at| format!("{operands}[{at}]"));
        let stage = Blank::Stage;
        let record =
            stores([site.clone(), thread.clone(), format!("{most}u")].into_iter().chain(operands));
        let _ = write!(
            text,
            "fn {report_fault}() {{
    let _at = {FAULTS}u + {stage}u * {FAULT_WORDS}u;
    if {site} != {NO_SITE} {{
        if atomicMax(&report[_at], ~launch.node{SUFFIX}) < ~launch.node{SUFFIX} {{
{record}        }}
    }}
}}\n\n"
        );
    }

    /// Mesa gives all of a shader's loops one budget of passes. Once that is spent every loop stops
    /// after one pass, so a loop that must take four shows it. Two would not: the driver may count
    /// a pass ahead.
    fn define_watch(&mut self, w: &mut Writer) -> String {
        let check = self.check_function(w, 0).to_owned();
        let Self { sites, loop_site, check_loops, end_row, .. } = self;
        // These loops never run. The store keeps the driver from dropping them.
        let end_row = format!(
            "fn {end_row}() {{
    while atomicLoad(&report[{ALWAYS_ZERO}]) != 0u {{
        while atomicLoad(&report[{ALWAYS_ZERO}]) != 0u {{
            atomicStore(&report[{ALWAYS_ZERO}], 0u);
        }}
    }}
}}\n\n"
        );
        Choice::Watch.when(&end_row)
            + &format!(
                "var<private> {loop_site} = {sites}u;

fn {check_loops}() {{
    let _goal = atomicLoad(&report[{ALWAYS_ZERO}]) + 4u;
    var _passes = 0u;
    loop {{
        _passes++;
        if _passes >= _goal {{
            break;
        }}
    }}
    {check}(_passes > 3u, {loop_site});
}}\n\n"
            )
    }

    fn define_print(&self, name: &str, words: usize, text: &mut String) {
        let len = HEAD_WORDS + words;
        let head = ["_site".into(), self.thread.clone(), format!("{words}u")];
        let record = stores(head.into_iter().chain((0..words).map(|at| format!("_word{at}"))));
        let _ = write!(
            text,
            "fn {name}(_site: u32{}) {{
    if atomicLoad(&report[{LOG_LENGTH}]) < arrayLength(&report) {{
        let _at = {LOG}u + atomicAdd(&report[{LOG_LENGTH}], {len}u);
        if _at + {len}u <= arrayLength(&report) {{
            atomicStore(&report[_at], ~launch.node{SUFFIX});
{record}            return;
        }}
    }}
    atomicAdd(&report[{DROPPED}], 1u);
}}\n\n",
            parameters(words)
        );
    }
}

fn parameters(words: usize) -> String {
    (0..words).map(|at| format!(", _word{at}: u32")).collect()
}

/// Lines that store the words of a record after its node.
fn stores(words: impl Iterator<Item = String>) -> String {
    let line = |(at, word)| format!("            atomicStore(&report[_at + {at}u], {word});\n");
    (1..).zip(words).map(line).collect()
}
