//! Submits one run, in pieces.
//!
//! Where it has to hear from the device it stops, and says what it [needs](Need). The caller waits
//! in its own way, and meanwhile keeps other work from coming between the pieces.

use super::ahead::{Ahead, NextRun};
use super::clocks::Clocks;
use super::commands::{Destination, ReadBack};
use super::cursor::{Budget, Cursor, Histories, Output, Pause, Route};
use super::download::Downloads;
use super::encoding::Encoding;
use super::platform::Ticket;
use super::upload::Unsubmitted;
use super::{Gpu, GpuReplay};
use crate::error::Problem;
use crate::lock;
use crate::schedule::{RootRole, Script};
use std::collections::{HashMap, VecDeque};

/// A long run is submitted in pieces, so that the device works on one while the host encodes the
/// next. The first is short, to start the device early. A submission costs the host as much as
/// dozens of commands, so each later piece is longer.
const FIRST_PIECE: usize = 192;
const LONGEST_PIECE: usize = 768;
const GROWTH: usize = 4;

/// A loop gets no further ahead of the device than this, which bounds the memory that it takes.
const MOST_PIECES_IN_FLIGHT: usize = 64;

/// A run that has its timers and its staging, and has enqueued nothing.
pub(super) struct Start<'a> {
    out: Output<'a>,
    cursor: Cursor,
    /// Why the part that was encoded ahead stopped, if there is one.
    paused: Option<Pause>,
    next_run: NextRun,
}

pub(super) struct Submission<'a> {
    route: Route<'a>,
    /// If not, it needs nothing: it encodes every pass of a loop, and reads a counted slot whole.
    pub can_ask: bool,
    histories: &'a mut Histories,
    cursor: Cursor,
    paused: Option<Pause>,
    out: Output<'a>,
    next_run: NextRun,
    /// That of the next piece.
    weight: usize,
    in_flight: VecDeque<Ticket>,
    downloads: Vec<Downloads<Destination>>,
    read_lens: HashMap<usize, usize>,
}

pub(super) struct Submitted {
    pub last: Ticket,
    pub downloads: Vec<Downloads<Destination>>,
    /// By node, the lengths of the reads whose counts were asked for.
    pub read_lens: HashMap<usize, usize>,
    pub clocks: Option<Clocks>,
    pub next_run: NextRun,
}

/// What a submission has to hear before it can go on.
pub(super) struct Need {
    /// The device has answered once it has finished this.
    pub ticket: Ticket,
    topic: Topic,
}

enum Topic {
    /// A loop is far ahead of the device.
    Progress,
    /// Whether the open loops have ended. The reads that would then end the run may go along.
    Gates { question: Question, last_reads: Option<Downloads<Destination>> },
    /// The count of the read that comes next.
    Count(Question),
}

impl<'a> Start<'a> {
    pub fn new(
        gpu: &'a Gpu,
        replay: &mut GpuReplay,
        script: &Script,
        timed: bool,
    ) -> Result<Self, Problem> {
        gpu.pool.count_run();
        let clocks = if timed { clocks(replay, script)? } else { None };
        let (mut out, cursor, paused) = match replay.ahead.take().filter(|_| !timed) {
            Some(Ahead { commands, downloads, cursor, pause, .. }) => {
                let encoding = Encoding::after(gpu, commands);
                (Output { encoding, downloads, clocks }, cursor, Some(pause))
            }
            None => {
                let (encoding, downloads) = (Encoding::new(gpu), Downloads::new());
                (Output { encoding, downloads, clocks }, Cursor::default(), None)
            }
        };
        // The run finds it in the pool.
        replay.staging = Downloads::new();
        let clock_bytes = out.clocks.as_ref().map_or(0, Clocks::bytes);
        out.downloads.reserve(gpu, replay.route(script).0.staged_bytes(0) + clock_bytes)?;
        // A plan that has run twice with the same commands is likely to do so again.
        let next_run = NextRun { is_wanted: replay.is_steady && !timed, ahead: None };
        Ok(Self { out, cursor, paused, next_run })
    }
}

/// Call each of these inside [`Gpu::catching`].
impl<'a> Submission<'a> {
    pub fn begin(
        Start { mut out, cursor, paused, next_run }: Start<'a>,
        replay: &'a mut GpuReplay,
        script: &'a Script,
        unsubmitted: &mut Unsubmitted,
    ) -> Result<Self, Problem> {
        replay.resources.constants.send(out.encoding.gpu, unsubmitted)?;
        *unsubmitted = Unsubmitted::default();
        if paused.is_some_and(|pause| pause != Pause::Finished) {
            out.encoding.submit()?;
        }
        let (route, histories) = replay.route(script);
        Ok(Self {
            route,
            can_ask: true,
            histories,
            cursor,
            paused,
            out,
            next_run,
            weight: FIRST_PIECE,
            in_flight: VecDeque::new(),
            downloads: Vec::new(),
            read_lens: HashMap::new(),
        })
    }

    /// Goes as far as it can. `None` once only [`Submission::finish`] is left.
    pub fn advance(&mut self) -> Result<Option<Need>, Problem> {
        loop {
            let budget = Budget { weight: self.weight, passes: usize::MAX, allows_reads: true };
            let pause = match self.paused.take() {
                Some(pause) => pause,
                None => self.cursor.advance(self.route, self.histories, &mut self.out, budget)?,
            };
            let need = match pause {
                Pause::Finished => return Ok(None),
                Pause::OutOfBudget => {
                    if let Some(ticket) = self.submit_piece()?.filter(|_| self.can_ask) {
                        return Ok(Some(Need { ticket, topic: Topic::Progress }));
                    }
                    continue;
                }
                Pause::AsksGates if self.can_ask => self.ask_gates()?,
                Pause::AsksGates => continue,
                Pause::AsksCount if self.can_ask => self.ask_count()?,
                Pause::AsksCount => {
                    let size = self.next_read().size.at_lengths(self.route.lengths);
                    self.cursor.learn_length(size.most);
                    continue;
                }
            };
            self.next_run.encode_if_wanted(self.gpu(), self.route, self.histories);
            return Ok(Some(need));
        }
    }

    /// Takes the device's answer. It blocks for that, unless the caller has awaited the ticket.
    pub fn meet(&mut self, need: Need) -> Result<(), Problem> {
        match need.topic {
            Topic::Progress => self.gpu().wait_until(&need.ticket)?,
            Topic::Gates { question, last_reads } => {
                let answers = question.answers(self.gpu())?;
                self.cursor.learn_gates(self.route, self.histories, &answers);
                self.weight = FIRST_PIECE;
                match last_reads {
                    // Receiving them is how their staging gets back to the pool.
                    Some(unwanted) if self.cursor.is_in_loop() => {
                        unwanted.receive(self.gpu(), |_, _| &mut [])?;
                    }
                    Some(last_reads) => {
                        self.downloads.push(last_reads);
                        self.paused = Some(Pause::Finished);
                    }
                    None => {}
                }
            }
            Topic::Count(question) => {
                let (read, [count, _]) = (self.next_read(), question.answers(self.gpu())?[0]);
                // A count that is too large reads nothing. The run reports it when it is finished.
                let len = read.len_for(count, self.route.lengths).unwrap_or(0);
                self.read_lens.insert(read.node, len);
                self.cursor.learn_length(len);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Submitted, Problem> {
        let Self { out, mut downloads, read_lens, next_run, .. } = self;
        let Output { mut encoding, downloads: mut own, mut clocks } = out;
        clocks.iter_mut().try_for_each(|clocks| clocks.download(&mut encoding, &mut own))?;
        let last = own.submit(&mut encoding)?;
        downloads.push(own);
        Ok(Submitted { last, downloads, read_lens, clocks, next_run })
    }

    fn gpu(&self) -> &'a Gpu {
        self.out.encoding.gpu
    }

    fn next_read(&self) -> &'a ReadBack {
        self.route.commands[self.cursor.turn].read().expect("only a read asks for a count")
    }

    /// Gives the piece that the device should finish before a loop goes further, if any.
    fn submit_piece(&mut self) -> Result<Option<Ticket>, Problem> {
        self.in_flight.push_back(self.out.encoding.submit()?);
        self.weight = LONGEST_PIECE.min(self.weight + self.weight / GROWTH);
        let is_full = self.in_flight.len() > MOST_PIECES_IN_FLIGHT;
        Ok(self.in_flight.pop_front_if(|_| is_full).filter(|_| self.cursor.is_in_loop()))
    }

    fn ask_gates(&mut self) -> Result<Need, Problem> {
        let mut last_reads = None;
        if let (Some(mut after), None) =
            (self.cursor.before_last_reads(self.route), &self.out.clocks)
        {
            let mut downloads = Downloads::new();
            downloads.reserve(self.gpu(), self.route.staged_bytes(after.turn))?;
            let own = std::mem::replace(&mut self.out.downloads, downloads);
            let budget = Budget { weight: usize::MAX, passes: usize::MAX, allows_reads: true };
            after.advance(self.route, self.histories, &mut self.out, budget)?;
            last_reads = Some(std::mem::replace(&mut self.out.downloads, own));
        }
        let gates = self.cursor.gates(self.route);
        let mut question = Question::new(&mut self.out.encoding, &gates)?;
        let ticket = question.downloads.submit(&mut self.out.encoding)?;
        last_reads.iter_mut().try_for_each(|it| it.submit(&mut self.out.encoding).map(drop))?;
        Ok(Need { ticket, topic: Topic::Gates { question, last_reads } })
    }

    fn ask_count(&mut self) -> Result<Need, Problem> {
        let count = Vec::from_iter(&self.next_read().count);
        let mut question = Question::new(&mut self.out.encoding, &count)?;
        let ticket = question.downloads.submit(&mut self.out.encoding)?;
        Ok(Need { ticket, topic: Topic::Count(question) })
    }
}

/// The timers for a run, with those of the uploads since the last one that was profiled.
fn clocks(replay: &GpuReplay, script: &Script) -> Result<Option<Clocks>, Problem> {
    let Some(mut clocks) = Clocks::new(&replay.resources.gpu, script.schedule.order.len())? else {
        return Ok(None);
    };
    for (buffer, storage) in script.schedule.memory.buffers.iter().zip(&replay.resources.buffers) {
        if let (RootRole::Constant(root), Some(timer)) =
            (buffer.role, lock(&storage.write_timer).take())
        {
            clocks.add_upload(root, timer);
        }
    }
    Ok(Some(clocks))
}

/// A download of the first two words of some buffers.
struct Question {
    downloads: Downloads<()>,
    buffers: usize,
}

impl Question {
    const BYTES: usize = size_of::<[u32; 2]>();

    fn new(encoding: &mut Encoding, buffers: &[&wgpu::Buffer]) -> Result<Self, Problem> {
        let mut downloads = Downloads::new();
        downloads.reserve(encoding.gpu, buffers.len() * Self::BYTES)?;
        buffers.iter().try_for_each(|it| downloads.push(encoding, it, 0..Self::BYTES, ()))?;
        Ok(Self { downloads, buffers: buffers.len() })
    }

    fn answers(self, gpu: &Gpu) -> Result<Vec<[u32; 2]>, Problem> {
        let mut answers = vec![[0; 2]; self.buffers];
        let mut room = answers.iter_mut().map(bytemuck::bytes_of_mut);
        self.downloads.receive(gpu, |(), _| room.next().expect("each comes in one piece"))?;
        Ok(answers)
    }
}
