//! Walks through a plan's commands, round its loops, and encodes them.
//!
//! It never submits or waits. It pauses wherever its caller may have to, so the same walk serves a
//! run that starts now and one that is encoded ahead.

use super::barriers::Turn;
use super::clocks::Clocks;
use super::commands::{Action, Command, Destination, LoopHead, ReadBack};
use super::download::Downloads;
use super::encoding::Encoding;
use super::pacing::History;
use crate::error::Problem;
use std::collections::HashMap;

/// What a command with a barrier counts for in a budget; one without counts for one.
const BARRIER_WEIGHT: usize = 4;

/// What is walked.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub commands: &'a [Command],
    pub turns: &'a [Turn],
    /// The turns that are reads.
    pub reads: &'a [usize],
    /// The buffer that shaders report in, if any does, and its size.
    pub report: Option<(&'a wgpu::Buffer, usize)>,
    pub lengths: &'a [usize],
}

/// Where the commands go.
pub(super) struct Output<'a> {
    pub encoding: Encoding<'a>,
    pub downloads: Downloads<Destination>,
    pub clocks: Option<Clocks>,
}

/// How much to encode at one go.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub weight: usize,
    pub passes: usize,
    pub allows_reads: bool,
}

/// Why a walk stopped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pause {
    Finished,
    OutOfBudget,
    /// It wants [`Cursor::learn_gates`] called.
    AsksGates,
    /// It wants [`Cursor::learn_length`] called, for the read that comes next.
    AsksCount,
}

/// By the turn that begins each loop.
pub(super) type Histories = HashMap<usize, History>;

#[derive(Clone, Default)]
pub(super) struct Cursor {
    pub turn: usize,
    has_begun: bool,
    /// The outermost first.
    loops: Vec<OpenLoop>,
    /// The length of the read that comes next, once its count is known.
    read_len: Option<usize>,
}

#[derive(Clone)]
struct OpenLoop {
    head: usize,
    pass: u64,
    /// The pass at whose start the host next asks whether it has ended.
    question: Option<u64>,
}

impl<'a> Route<'a> {
    /// What the run downloads from this turn on, as far as the host's lengths tell.
    pub fn staged_bytes(&self, from: usize) -> usize {
        let reads = self.reads.iter().filter(|&&turn| turn >= from);
        let reads = reads.filter_map(|&turn| self.commands[turn].read());
        let report = self.report.map_or(0, |(_, bytes)| bytes);
        reads.map(|read| read.staged_bytes(self.lengths)).sum::<usize>() + report
    }

    fn head(&self, turn: usize) -> &'a LoopHead {
        match &self.commands[turn].action {
            Action::BeginLoop(head) => head,
            _ => unreachable!("turn {turn} begins a loop"),
        }
    }
}

impl Cursor {
    pub fn advance(
        &mut self,
        route: Route,
        histories: &mut Histories,
        out: &mut Output,
        budget: Budget,
    ) -> Result<Pause, Problem> {
        if let (false, Some((report, bytes))) = (self.has_begun, route.report) {
            out.encoding.encoder().clear_buffer(report, 0, Some(bytes as u64));
        }
        self.has_begun = true;
        let mut weight = 0;
        while let Some(command) = route.commands.get(self.turn) {
            let is_barred = command.read().is_some() && !budget.allows_reads;
            if weight >= budget.weight || out.encoding.passes >= budget.passes || is_barred {
                return Ok(Pause::OutOfBudget);
            }
            weight += if route.turns[self.turn].barrier { BARRIER_WEIGHT } else { 1 };
            if let Some(pause) = self.step(route, histories, out)? {
                return Ok(pause);
            }
        }
        if let Some((report, bytes)) = route.report {
            out.downloads.push(&mut out.encoding, report, 0..bytes, Destination::Report)?;
        }
        Ok(Pause::Finished)
    }

    fn step(
        &mut self,
        route: Route,
        histories: &mut Histories,
        out: &mut Output,
    ) -> Result<Option<Pause>, Problem> {
        let (turn, command) = (self.turn, &route.commands[self.turn]);
        let mut calls = command.calls();
        let (mut next, mut pause, mut read_len) = (turn + 1, None, 0);
        match &command.action {
            Action::BeginLoop(head) => {
                if self.loops.last().is_none_or(|open| open.head != turn) {
                    let history = histories.get(&turn).copied().unwrap_or_default();
                    let question = history.next_question(head, 0).filter(|_| !calls.is_empty());
                    self.loops.push(OpenLoop { head: turn, pass: 0, question });
                }
                let open = &self.loops[self.loops.len() - 1];
                calls = calls.get(usize::from(open.pass > 0)).map_or(&[], std::slice::from_ref);
                pause = (open.question == Some(open.pass)).then_some(Pause::AsksGates);
            }
            &Action::EndLoop { head, .. } => {
                let open = self.loops.last_mut().expect("every loop has a beginning");
                open.pass += 1;
                if open.pass < route.head(head).passes {
                    next = head;
                } else {
                    histories.entry(head).or_default().record(open.pass);
                    self.loops.pop();
                }
            }
            Action::Read(read) => match (self.read_len.take(), read.size.at_lengths(route.lengths))
            {
                (None, size) if size.is_counted() && !read.is_copied_whole() => {
                    return Ok(Some(Pause::AsksCount));
                }
                (len, size) => read_len = len.unwrap_or(size.most),
            },
            Action::Dispatch(_) | Action::Copy { .. } | Action::Clear { .. } => {}
        }
        self.turn = next;
        let bounds_loop = matches!(command.action, Action::BeginLoop(_) | Action::EndLoop { .. });
        if bounds_loop && calls.is_empty() {
            return Ok(pause);
        }
        // In every pass but the first, the loop's beginning finds a compute pass open already.
        if route.turns[turn].begins_pass && !bounds_loop {
            out.encoding.end_pass();
        }
        let Output { encoding, downloads, clocks } = out;
        let is_dispatch = (bounds_loop || matches!(command.action, Action::Dispatch(_)))
            && command.copies.is_none();
        let mut encode = |encoding: &mut Encoding| {
            match &command.label {
                Some(label) if is_dispatch => encoding.pass().insert_debug_marker(label),
                Some(label) => encoding.encoder().insert_debug_marker(label),
                None => {}
            }
            let call_all =
                |encoding: &mut Encoding| calls.iter().for_each(|it| it.encode(encoding));
            match &command.copies {
                Some(copies) => copies.encode(encoding, call_all),
                None => call_all(encoding),
            }
            encode_transfer(&command.action, read_len, encoding, downloads)
        };
        match clocks {
            Some(clocks) => clocks.time(turn, is_dispatch, encoding, encode)?,
            None => encode(encoding)?,
        }
        Ok(pause)
    }

    pub fn is_in_loop(&self) -> bool {
        !self.loops.is_empty()
    }

    /// The answers of the open loops that have flags, the outermost first. Each starts with whether
    /// the present pass runs, and how many have.
    pub fn gates<'a>(&self, route: Route<'a>) -> Vec<&'a wgpu::Buffer> {
        let stations =
            self.loops.iter().filter_map(|open| route.commands[open.head].station.as_ref());
        stations.map(|station| &*station.answers).collect()
    }

    /// Takes the first two words of each of [`Cursor::gates`], and leaves any loop that has ended.
    pub fn learn_gates(&mut self, route: Route, histories: &mut Histories, gates: &[[u32; 2]]) {
        let is_gated = |&depth: &usize| route.commands[self.loops[depth].head].station.is_some();
        let mut depths = (0..self.loops.len()).filter(is_gated).zip(gates);
        if let Some((depth, &[_, passes])) = depths.find(|(_, [runs, _])| *runs == 0) {
            let head = self.loops[depth].head;
            histories.entry(head).or_default().record(passes.into());
            self.loops.truncate(depth);
            self.turn = route.head(head).end + 1;
        } else if let Some(open) = self.loops.last_mut() {
            let history = histories.get(&open.head).copied().unwrap_or_default();
            open.question = history.next_question(route.head(open.head), open.pass + 1);
        }
    }

    pub fn learn_length(&mut self, len: usize) {
        self.read_len = Some(len);
    }

    /// Where it would stand if the one open loop had ended, if only small reads are left then.
    /// Those change nothing on the device, so they can go along with the question.
    pub fn before_last_reads(&self, route: Route) -> Option<Self> {
        let [open] = &self.loops[..] else { return None };
        let turn = route.head(open.head).end + 1;
        let is_small_read = |command: &Command| command.read().is_some_and(ReadBack::is_small);
        let after = Self { turn, loops: Vec::new(), ..self.clone() };
        route.commands[turn..].iter().all(is_small_read).then_some(after)
    }
}

fn encode_transfer(
    action: &Action,
    read_len: usize,
    encoding: &mut Encoding,
    downloads: &mut Downloads<Destination>,
) -> Result<(), Problem> {
    match action {
        Action::Copy { from, bytes, to, offset } => {
            let len = bytes.end - bytes.start;
            encoding.encoder().copy_buffer_to_buffer(from, bytes.start, to, *offset, len);
        }
        Action::Clear { buffer, bytes } => {
            encoding.encoder().clear_buffer(buffer, bytes.start, Some(bytes.end - bytes.start));
        }
        Action::Read(read) => {
            if let Some(count) = &read.count {
                downloads.push(
                    encoding,
                    count,
                    0..size_of::<u32>(),
                    Destination::Count(read.node),
                )?;
            }
            if let Some(from) = &read.from {
                downloads.push(
                    encoding,
                    from,
                    read.bytes(read_len),
                    Destination::Array(read.node),
                )?;
            }
        }
        Action::Dispatch(_) | Action::BeginLoop(_) | Action::EndLoop { .. } => {}
    }
    Ok(())
}
