//! What one dispatch holds so far, and whether another task can join it.
//!
//! It is a chain of maps, in which a thread depends only on its own elements. Or it has a *host*,
//! one of `algo`'s kernels, with such a chain in its load hook, in its store hook, or in each.

use super::task::{Fusible, HookPlace, Task, Use, occupied};
use crate::info::Access;

/// A host repeats its hooks' text up to dozens of times, and has few threads for its elements.
const MOST_HOOKED_STATEMENTS: usize = 400;

/// What one dispatch can take on a device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChainLimits {
    pub tasks: usize,
    pub bindings: usize,
    pub words: usize,
    /// A slot in a hook cannot be cut into windows, so it has to be within this.
    pub binding_bytes: usize,
}

/// Which of a step's tasks is a host. Those before it are in its load hook, and the rest in its
/// store hook.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hosting {
    pub position: usize,
    /// The host's use that the load hook stands for.
    pub loaded: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Chain {
    /// The maps that another could still join.
    maps: Maps,
    host: Option<HostPart>,
    counted_by: Option<usize>,
    tasks: usize,
    words: usize,
    own_bindings: usize,
}

#[derive(Clone, Default)]
struct Maps {
    /// `None` until there is one.
    threads: Option<u32>,
    operands: Vec<Operand>,
    /// `usize::MAX` if one of them can be in no hook.
    statements: usize,
    prints: bool,
}

#[derive(Clone)]
struct HostPart {
    hosting: Hosting,
    /// What the host and its load hook touch, apart from what the store hook stands for.
    touched: Vec<Use>,
    /// Those that need memory.
    in_memory: Vec<Use>,
}

/// One range, through all the tasks of a chain that find the same elements in it.
#[derive(Clone)]
struct Operand {
    /// The latest of those uses.
    latest: Use,
    loaded: bool,
    written: bool,
    /// A task outside the chain, recorded before its end, may read what it wrote.
    exposed: bool,
}

impl Chain {
    /// `None` if no task could join `task`.
    pub fn starting_with(task: &Task) -> Option<Box<Self>> {
        let mut chain = Self {
            maps: Maps::default(),
            host: None,
            counted_by: task.counted_by,
            tasks: 0,
            words: 0,
            own_bindings: 0,
        };
        match (&task.fusible, &task.host) {
            (Some(map), _) => chain.add_map(task, map),
            (_, Some(host)) if host.store.is_some() => chain.add_host(task, None),
            _ => return None,
        }
        Some(Box::new(chain))
    }

    /// Adds `task` if it can, and says whether it did. `reader` is the use of a later host whose
    /// load hook `task` could be in.
    pub fn try_add(&mut self, task: &Task, reader: Option<&Use>, limits: ChainLimits) -> bool {
        if task.counted_by != self.counted_by {
            return false;
        }
        let joined = match (&task.fusible, &task.host) {
            (Some(map), _) => self.with_map(task, map, reader),
            (_, Some(host)) => host.loads.iter().find_map(|&hook| self.with_host(task, hook)),
            _ => None,
        };
        joined.filter(|chain| chain.fits(limits)).map(|chain| *self = chain).is_some()
    }

    fn with_map(&self, task: &Task, map: &Fusible, reader: Option<&Use>) -> Option<Self> {
        let mut chain = self.clone();
        if let Some(host) = &self.host {
            if task.uses.iter().any(|it| host.touched.iter().any(|other| conflict(it, other))) {
                return None;
            }
            if self.maps.threads.is_none() {
                // The first map of a store hook takes its elements from the host, a word at a time.
                let stored = &mut chain.maps.operands.first_mut()?.latest;
                let taken =
                    task.uses.iter().find(|it| it.each.is_some() && it.same_range(stored))?;
                stored.each = taken.each.filter(|_| stored.bytes.len() == 4 * map.threads as usize);
                stored.each?;
            }
        }
        if !chain.maps.accepts(task, map) {
            return None;
        }
        chain.add_map(task, map);
        // It does more good in that host, if it cannot take this chain along.
        let is_wanted_alone = |reader: &Use| {
            let alone = Self::starting_with(task);
            !chain.maps.can_feed(reader) && alone.is_some_and(|it| it.maps.can_feed(reader))
        };
        let is_better_off = self.host.is_none() && reader.is_some_and(is_wanted_alone);
        (!is_better_off).then_some(chain)
    }

    fn with_host(&self, task: &Task, hook: HookPlace) -> Option<Self> {
        let (loaded, threads) = (&task.uses[hook.index], self.maps.threads?);
        let mut others = task.uses.iter().enumerate().filter(|(index, _)| *index != hook.index);
        let can_join = self.host.is_none()
            && self.maps.can_feed(loaded)
            && hook.cell_bytes.is_multiple_of(loaded.bytes.len() / threads as usize)
            && !others.any(|(_, it)| self.maps.touched().any(|other| conflict(it, &other)));
        can_join.then(|| {
            let mut chain = self.clone();
            chain.maps = self.maps.read_by(loaded);
            chain.add_host(task, Some(hook.index));
            chain
        })
    }

    fn add_map(&mut self, task: &Task, map: &Fusible) {
        self.maps.add(task, map);
        self.count(map.words, map.own_bindings);
    }

    /// The maps so far go into the load hook, and later ones into the store hook.
    fn add_host(&mut self, task: &Task, loaded: Option<usize>) {
        let host = task.host.as_ref().expect("the task is a host");
        let stored = host.store.map(|hook| hook.index);
        let is_plain = |(index, _): &(usize, &Use)| ![loaded, stored].contains(&Some(*index));
        let own = || task.uses.iter().enumerate().filter(is_plain).map(|(_, it)| it.clone());
        let maps = std::mem::take(&mut self.maps);
        self.host = Some(HostPart {
            hosting: Hosting { position: self.tasks, loaded },
            touched: maps.touched().chain(own()).collect(),
            in_memory: maps.in_memory().chain(own()).collect(),
        });
        self.maps.operands.extend(stored.map(|index| Operand {
            latest: task.uses[index].clone(),
            loaded: false,
            written: true,
            exposed: false,
        }));
        self.count(host.words, host.own_bindings);
    }

    fn count(&mut self, words: usize, own_bindings: usize) {
        self.tasks += 1;
        self.words += words;
        self.own_bindings += own_bindings;
    }

    fn fits(&self, limits: ChainLimits) -> bool {
        let suits_hooks = |host: &HostPart| {
            let mut uses =
                host.touched.iter().chain(self.maps.operands.iter().map(|it| &it.latest));
            self.maps.statements <= MOST_HOOKED_STATEMENTS
                && uses.all(|it| it.each.is_none() || it.bytes.len() <= limits.binding_bytes)
        };
        self.tasks <= limits.tasks
            && self.words <= limits.words
            && self.own_bindings + self.in_memory().count() <= limits.bindings
            && self.host.as_ref().is_none_or(suits_hooks)
    }

    /// Notes that `task` waits for the chain. A junction may stand for any reader.
    pub fn expose_to(&mut self, task: Option<&Task>) {
        let operands = self.maps.operands.iter_mut();
        for operand in operands.filter(|operand| operand.written && operand.latest.needed_after) {
            operand.exposed |=
                task.is_none_or(|task| occupied(&task.uses).any(|it| it.overlaps(&operand.latest)));
        }
    }

    /// The memory that it touches. Elements that only pass between its tasks are not here.
    pub fn in_memory(&self) -> impl Iterator<Item = Use> {
        self.host
            .iter()
            .flat_map(|host| host.in_memory.iter().cloned())
            .chain(self.maps.in_memory())
    }

    pub fn hosting(&self) -> Option<Hosting> {
        self.host.as_ref().map(|host| host.hosting)
    }
}

impl Maps {
    fn accepts(&self, task: &Task, map: &Fusible) -> bool {
        // Lengths that vary are known to agree only through a slot that both sides have.
        let is_varying = |it: &Use| it.each.is_some() && it.varying.is_some();
        let ours = || self.operands.iter().map(|operand| &operand.latest);
        let lengths_agree = !task.uses.iter().chain(ours()).any(is_varying)
            || task.uses.iter().any(|it| ours().any(|other| other.same_elements(it)));
        self.threads.is_none_or(|threads| threads == map.threads)
            && lengths_agree
            && !task.uses.iter().any(|it| self.crosses_threads(it))
    }

    /// Whether, through `it`, one thread would depend on what another does in the chain.
    fn crosses_threads(&self, it: &Use) -> bool {
        // A shader keeps one variable for a range, so even readers must agree on its type.
        let streamed = |operand: &Operand| {
            operand.latest.each.is_some()
                && it.each.is_some()
                && operand.latest.bytes.start == it.bytes.start
        };
        let conflicts = |operand: &&Operand| {
            (operand.written || it.writes() || streamed(operand)) && operand.latest.overlaps(it)
        };
        self.operands.iter().filter(conflicts).any(|operand| !operand.latest.same_elements(it))
    }

    fn add(&mut self, task: &Task, map: &Fusible) {
        self.threads = Some(map.threads);
        self.statements = self.statements.saturating_add(map.statements.unwrap_or(usize::MAX));
        self.prints |= map.prints;
        for it in &task.uses {
            let known = self.operands.iter_mut().find(|operand| operand.latest.same_elements(it));
            if let Some(operand) = known {
                operand.written |= it.writes();
                operand.latest.needed_after = it.needed_after;
            } else {
                let loaded = it.reads()
                    || task.uses.iter().any(|other| other.same_elements(it) && other.reads());
                let (latest, written) = (it.clone(), it.writes());
                self.operands.push(Operand { latest, loaded, written, exposed: false });
            }
        }
    }

    /// Whether they can be the load hook for `reader`. A hook may run twice for one element, so it
    /// may store only what does not depend on what was there.
    fn can_feed(&self, reader: &Use) -> bool {
        let can_repeat = |it: Use| it.access == Access::Read || it.each.is_some() && !it.reads();
        self.statements <= MOST_HOOKED_STATEMENTS
            && !self.prints
            && self.operands.iter().any(|operand| operand.is_result_for(reader))
            && self.read_by(reader).in_memory().all(can_repeat)
    }

    /// What they are once `reader` takes its elements from them, and not from memory.
    fn read_by(&self, reader: &Use) -> Self {
        let mut maps = self.clone();
        for operand in maps.operands.iter_mut().filter(|operand| operand.is_result_for(reader)) {
            operand.latest.needed_after = reader.needed_after;
        }
        maps
    }

    fn touched(&self) -> impl Iterator<Item = Use> {
        self.operands.iter().map(|operand| Use {
            access: if operand.written { Access::Write } else { Access::Read },
            ..operand.latest.clone()
        })
    }

    fn in_memory(&self) -> impl Iterator<Item = Use> {
        self.operands.iter().filter_map(Operand::in_memory)
    }
}

impl Operand {
    fn is_result_for(&self, reader: &Use) -> bool {
        self.written && self.latest.each.is_some() && self.latest.same_range(reader)
    }

    fn in_memory(&self) -> Option<Use> {
        let stored = self.written && (self.exposed || self.latest.needed_after);
        let access = match (self.loaded, stored) {
            _ if self.latest.each.is_none() => self.latest.access,
            (false, false) => return None,
            (true, false) => Access::Read,
            (false, true) => Access::Overwrite,
            (true, true) => Access::Write,
        };
        Some(Use { access, replaces: access == Access::Overwrite, ..self.latest.clone() })
    }
}

fn conflict(a: &Use, b: &Use) -> bool {
    (a.writes() || b.writes()) && a.overlaps(b)
}
