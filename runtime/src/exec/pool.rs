//! Keeps freed buffers for reuse, and counts the memory in use.
//!
//! Idle buffers never take more than the limit, and one that no recent run wanted is freed. Reuse
//! is safe even while earlier work on a buffer is in flight, because a device runs its work in
//! order.

use crate::error::Problem;
use crate::lock;
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// How many runs an idle buffer outlasts.
const IDLE_RUNS: u64 = 64;

/// The memory that a [`Device`](crate::Device) holds, in bytes, staging for transfers included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// What buffers, graphs, plans and unfinished runs hold.
    pub in_use: usize,
    /// What is kept for reuse. [`Device::trim`](crate::Device::trim) frees it.
    pub pooled: usize,
    /// The most that `in_use` has been since the device was opened or trimmed.
    pub peak: usize,
}

/// An executor whose buffers have several uses tells them apart by `K`. Those of one kind have one
/// type, which may be a texture.
pub(crate) struct Pool<K: BufferKind = ()>(Arc<Mutex<Shelves<K>>>);

pub(crate) trait Resource: Any + Send {}

impl<R: Any + Send> Resource for R {}

pub(crate) trait BufferKind: Copy + Ord {}

impl BufferKind for () {}

/// A kind, and a size in bytes. Buffers of one class can stand for each other.
type Class<K> = (K, usize);

struct Shelves<K> {
    /// By class, then by the order of return.
    idle: BTreeMap<(Class<K>, u64), Box<dyn Any + Send>>,
    /// By the order of return: the class, and the run that it came back in.
    ages: BTreeMap<u64, (Class<K>, u64)>,
    returns: u64,
    runs: u64,
    /// Only what was leased in the present era comes back.
    era: u32,
    limit: usize,
    usage: MemoryUse,
}

/// A buffer that counts as in use until this is dropped.
pub(crate) struct Lease<R: Resource, K: BufferKind = ()> {
    resource: Option<R>,
    class: Class<K>,
    pool: Pool<K>,
    era: u32,
    /// Whether it goes back to the pool.
    pub reusable: bool,
}

/// Rounds up by at most an eighth, so that graphs of changing sizes find each other's buffers.
pub(crate) fn size_class(bytes: usize) -> usize {
    let step = (1 << bytes.max(1).ilog2().saturating_sub(3)).max(256);
    bytes.max(1).checked_next_multiple_of(step).unwrap_or(bytes)
}

impl<K: BufferKind> Pool<K> {
    pub fn new(limit: usize) -> Self {
        let (idle, ages) = Default::default();
        Self(Arc::new(Mutex::new(Shelves {
            idle,
            ages,
            returns: 0,
            runs: 0,
            era: 0,
            limit,
            usage: MemoryUse::default(),
        })))
    }

    /// An idle buffer of this class, with stale content, or else a new one.
    pub fn lease<R: Resource>(
        &self,
        class: Class<K>,
        create: impl Fn() -> Result<R, Problem>,
    ) -> Result<Lease<R, K>, Problem> {
        let idle = lock(&self.0).take(class);
        let resource = match idle {
            Some(resource) => resource,
            None => self.make_room_for(create)?,
        };
        let mut lease = self.adopt(class, resource);
        lease.reusable = true;
        Ok(lease)
    }

    /// A new buffer, which will never be reused.
    pub fn lease_new<R: Resource>(
        &self,
        class: Class<K>,
        create: impl Fn() -> Result<R, Problem>,
    ) -> Result<Lease<R, K>, Problem> {
        Ok(self.adopt(class, self.make_room_for(create)?))
    }

    /// Counts a buffer that was made elsewhere. It will never be reused.
    pub fn adopt<R: Resource>(&self, class: Class<K>, resource: R) -> Lease<R, K> {
        let Shelves { usage, era, .. } = &mut *lock(&self.0);
        usage.in_use += class.1;
        usage.peak = usage.peak.max(usage.in_use);
        Lease {
            resource: Some(resource),
            class,
            pool: Self(self.0.clone()),
            era: *era,
            reusable: false,
        }
    }

    /// Calls `create`, and once more with the idle buffers freed if memory ran out.
    fn make_room_for<R>(&self, create: impl Fn() -> Result<R, Problem>) -> Result<R, Problem> {
        match create() {
            Err(Problem::OutOfMemory { .. }) if self.usage().pooled > 0 => {
                lock(&self.0).shrink_to(0);
                create()
            }
            created => created,
        }
    }

    pub fn count_run(&self) {
        let mut shelves = lock(&self.0);
        shelves.runs += 1;
        while shelves
            .ages
            .first_key_value()
            .is_some_and(|(_, (_, run))| shelves.runs - run > IDLE_RUNS)
        {
            shelves.free_oldest();
        }
    }

    pub fn usage(&self) -> MemoryUse {
        lock(&self.0).usage
    }

    /// Reuses nothing that was made so far, as some of it may be invalid.
    #[cfg(any(test, target_family = "wasm"))]
    pub fn distrust(&self) {
        let mut shelves = lock(&self.0);
        shelves.shrink_to(0);
        shelves.era = shelves.era.wrapping_add(1);
    }

    pub fn trim(&self) {
        let mut shelves = lock(&self.0);
        shelves.shrink_to(0);
        shelves.usage.peak = shelves.usage.in_use;
    }
}

impl<K: BufferKind> Shelves<K> {
    fn take<R: Resource>(&mut self, class: Class<K>) -> Option<R> {
        let (&(_, newest), _) = self.idle.range((class, 0)..=(class, u64::MAX)).next_back()?;
        self.ages.remove(&newest);
        self.usage.pooled -= class.1;
        self.idle.remove(&(class, newest))?.downcast().ok().map(|resource| *resource)
    }

    fn put(&mut self, class: Class<K>, resource: impl Resource) {
        if let Some(room) = self.limit.checked_sub(class.1) {
            self.shrink_to(room);
            self.returns += 1;
            self.idle.insert((class, self.returns), Box::new(resource));
            self.ages.insert(self.returns, (class, self.runs));
            self.usage.pooled += class.1;
        }
    }

    fn shrink_to(&mut self, bytes: usize) {
        while self.usage.pooled > bytes {
            self.free_oldest();
        }
    }

    fn free_oldest(&mut self) {
        if let Some((oldest, (class, _))) = self.ages.pop_first() {
            self.idle.remove(&(class, oldest));
            self.usage.pooled -= class.1;
        }
    }
}

impl<R: Resource, K: BufferKind> std::ops::Deref for Lease<R, K> {
    type Target = R;

    fn deref(&self) -> &R {
        self.resource.as_ref().expect("only `drop` takes the resource")
    }
}

impl<R: Resource, K: BufferKind> Drop for Lease<R, K> {
    fn drop(&mut self) {
        let mut shelves = lock(&self.pool.0);
        shelves.usage.in_use -= self.class.1;
        if self.reusable
            && self.era == shelves.era
            && let Some(resource) = self.resource.take()
        {
            shelves.put(self.class, resource);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lease(pool: &Pool, bytes: usize, name: &'static str) -> Lease<&'static str> {
        pool.lease(((), bytes), || Ok(name)).unwrap()
    }

    #[test]
    fn nothing_that_was_distrusted_comes_back() {
        let pool = Pool::new(100);
        drop(lease(&pool, 10, "idle"));
        let held = lease(&pool, 20, "held");
        pool.distrust();
        drop((held, lease(&pool, 30, "later")));
        let again = [10, 20, 30].map(|bytes| lease(&pool, bytes, "new"));
        assert_eq!(again.map(|lease| *lease), ["new", "new", "later"]);
    }

    #[test]
    fn the_oldest_buffer_leaves_a_full_pool() {
        let pool = Pool::new(100);
        drop([
            lease(&pool, 40, "a"),
            lease(&pool, 41, "b"),
            lease(&pool, 42, "c"),
            lease(&pool, 101, "d"),
        ]);
        assert_eq!(pool.usage(), MemoryUse { in_use: 0, pooled: 83, peak: 224 });
        let again = [40, 41, 42, 101].map(|bytes| lease(&pool, bytes, "new"));
        assert_eq!(again.map(|lease| *lease), ["new", "b", "c", "new"]);
    }

    #[test]
    fn a_buffer_that_no_run_wants_is_freed() {
        let pool = Pool::new(100);
        drop(lease(&pool, 10, "idle"));
        for _ in 0..=IDLE_RUNS {
            pool.count_run();
            drop(lease(&pool, 20, "busy"));
        }
        assert_eq!(pool.usage().pooled, 20);
    }

    #[test]
    fn running_out_of_memory_empties_the_pool_and_tries_again() {
        let pool = Pool::new(100);
        drop(lease(&pool, 10, "idle"));
        let create = || {
            if pool.usage().pooled > 0 {
                Err(Problem::OutOfMemory { bytes: 20 })
            } else {
                Ok("fits")
            }
        };
        assert_eq!(*pool.lease(((), 20), create).unwrap(), "fits");
    }
}
