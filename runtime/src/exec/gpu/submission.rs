//! Submits one run, in pieces, and answers the questions that its walk has for the device.
//!
//! The caller holds the device's turn throughout, so the run stays whole while this waits.

use super::Gpu;
use super::ahead::NextRun;
use super::commands::{Destination, ReadBack};
use super::cursor::{Budget, Cursor, Histories, Output, Pause, Route};
use super::download::Downloads;
use super::encoding::Encoding;
use crate::error::Problem;
use std::collections::{HashMap, VecDeque};

/// A long run is submitted in pieces, so that the device works on one while the host encodes the
/// next. The first is short, to start the device early. A submission costs the host as much as
/// dozens of commands, so each later piece is longer.
const FIRST_PIECE: usize = 192;
const LONGEST_PIECE: usize = 768;
const GROWTH: usize = 4;

/// A loop gets no further ahead of the device than this, which bounds the memory that it takes.
const MOST_PIECES_IN_FLIGHT: usize = 64;

pub(super) struct Submission<'a> {
    pub route: Route<'a>,
    pub histories: &'a mut Histories,
    pub cursor: Cursor,
    pub out: Output<'a>,
    pub next_run: &'a mut NextRun,
}

pub(super) struct Submitted {
    pub last: wgpu::SubmissionIndex,
    pub downloads: Vec<Downloads<Destination>>,
    /// By node, the lengths of the reads whose counts were asked for.
    pub read_lens: HashMap<usize, usize>,
}

impl Submission<'_> {
    /// `paused` says why the part that was encoded ahead stopped, if there is one.
    pub fn run(&mut self, mut paused: Option<Pause>) -> Result<Submitted, Problem> {
        let (mut weight, mut in_flight) = (FIRST_PIECE, VecDeque::new());
        let (mut downloads, mut read_lens) = (Vec::new(), HashMap::new());
        if paused.is_some_and(|pause| pause != Pause::Finished) {
            self.out.encoding.submit()?;
        }
        loop {
            let budget = Budget { weight, passes: usize::MAX, allows_reads: true };
            let pause = match paused.take() {
                Some(pause) => pause,
                None => self.cursor.advance(self.route, self.histories, &mut self.out, budget)?,
            };
            match pause {
                Pause::Finished => break,
                Pause::OutOfBudget => {
                    in_flight.push_back(self.out.encoding.submit()?);
                    weight = LONGEST_PIECE.min(weight + weight / GROWTH);
                    if in_flight.len() > MOST_PIECES_IN_FLIGHT
                        && let Some(oldest) =
                            in_flight.pop_front().filter(|_| self.cursor.is_in_loop())
                    {
                        self.gpu().wait(&oldest, None)?;
                    }
                }
                Pause::AsksGates => {
                    if let Some(last_reads) = self.ask_gates()? {
                        downloads.push(last_reads);
                        break;
                    }
                    weight = FIRST_PIECE;
                }
                Pause::AsksCount => {
                    let read = self.route.commands[self.cursor.turn].read().expect("a read asks");
                    let len = self.ask_length(read)?;
                    read_lens.insert(read.node, len);
                    self.cursor.learn_length(len);
                }
            }
        }
        let Output { encoding, downloads: own, clocks } = &mut self.out;
        clocks.iter_mut().try_for_each(|clocks| clocks.download(encoding, own))?;
        let last = own.submit(encoding)?;
        downloads.push(std::mem::replace(own, Downloads::new()));
        Ok(Submitted { last, downloads, read_lens })
    }

    fn gpu(&self) -> &Gpu {
        self.out.encoding.gpu
    }

    fn await_answers(&mut self, question: Question) -> Result<Vec<[u32; 2]>, Problem> {
        self.next_run.encode_if_wanted(self.out.encoding.gpu, self.route, self.histories);
        question.answers(self.gpu())
    }

    /// Gives the downloads that end the run, if they went along and the loop has ended.
    fn ask_gates(&mut self) -> Result<Option<Downloads<Destination>>, Problem> {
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
        question.downloads.submit(&mut self.out.encoding)?;
        last_reads.iter_mut().try_for_each(|it| it.submit(&mut self.out.encoding).map(drop))?;
        let answers = self.await_answers(question)?;
        self.cursor.learn_gates(self.route, self.histories, &answers);
        match last_reads {
            Some(unwanted) if self.cursor.is_in_loop() => {
                // Receiving them is how their staging gets back to the pool.
                unwanted.receive(self.gpu(), |_, _| &mut []).map(|()| None)
            }
            last_reads => Ok(last_reads),
        }
    }

    /// A count that is too large reads nothing. The run reports it when it is finished.
    fn ask_length(&mut self, read: &ReadBack) -> Result<usize, Problem> {
        let mut question = Question::new(&mut self.out.encoding, &Vec::from_iter(&read.count))?;
        question.downloads.submit(&mut self.out.encoding)?;
        let [count, _] = self.await_answers(question)?[0];
        Ok(read.len_for(count, self.route.lengths).unwrap_or(0))
    }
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
