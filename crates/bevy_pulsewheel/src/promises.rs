//! Ids for timers that do not exist yet.
//!
//! A command cannot see the world, so its id is a number that the process never gives out again.
//! The number is *open* until the command is applied, dropped or cancelled. Once it has been
//! applied, that world's [`Promises`] lead from the number to the timer.

use std::collections::BTreeSet;
use std::mem;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use pulsewheel::EventId;

/// Its highest bits say which desk gave it out.
pub(crate) type Number = NonZeroU64;

const DESK_BITS: u32 = 6;
const SERIAL_BITS: u32 = u64::BITS - DESK_BITS;

/// Each thread has its own while they last, so parallel systems do not wait for each other.
#[repr(align(128))]
struct Desk {
    issued: u64,
    open: BTreeSet<Number>,
}

static DESKS: [Mutex<Desk>; 1 << DESK_BITS] = [const {
    Mutex::new(Desk {
        issued: 0,
        open: BTreeSet::new(),
    })
}; _];

fn desk(index: usize) -> MutexGuard<'static, Desk> {
    DESKS[index].lock().unwrap_or_else(PoisonError::into_inner)
}

/// Says whether it was open.
pub(crate) fn close(number: Number) -> bool {
    let index = number.get() >> SERIAL_BITS;
    desk(index as usize).open.remove(&number)
}

/// An open number, which a command holds.
pub(crate) struct Promise(Number);

impl Promise {
    pub(crate) fn new() -> Promise {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static OWN: usize = THREADS.fetch_add(1, Ordering::Relaxed) % DESKS.len());

        let index = OWN.with(|own| *own);
        let mut desk = desk(index);
        let number = Number::MIN.saturating_add((index as u64) << SERIAL_BITS | desk.issued);
        desk.issued += 1;
        desk.open.insert(number);
        Promise(number)
    }

    #[inline]
    pub(crate) fn number(&self) -> Number {
        self.0
    }

    /// Its number, unless it has been cancelled.
    #[inline]
    pub(crate) fn claim(self) -> Option<Number> {
        let number = self.0;
        mem::forget(self);
        close(number).then_some(number)
    }
}

impl Drop for Promise {
    fn drop(&mut self) {
        close(self.0);
    }
}

const PAGE: u64 = 32;

/// A pending timer's place in the [`Promises`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    pub(crate) number: Number,
    page: u32,
}

/// Numbers come nearly in order, so they are kept in pages. Unlike a map of each number, that
/// misses the cache neither when a timer begins nor when it ends.
#[derive(Default)]
pub(crate) struct Promises {
    places: HashMap<u64, u32>,
    pages: Vec<[Option<EventId>; PAGE as usize]>,
    /// How many timers of each page are pending. It is freed with the last.
    pending: Vec<u8>,
    free: Vec<u32>,
}

impl Promises {
    pub(crate) fn keep(&mut self, number: Number, timer: EventId) -> Kept {
        let page = *self.places.entry(number.get() / PAGE).or_insert_with(|| {
            let page = self.free.pop().unwrap_or_else(|| {
                self.pending.push(0);
                self.pages.push(Default::default());
                self.pages.len() as u32 - 1
            });
            self.pages[page as usize] = Default::default();
            page
        });
        self.pending[page as usize] += 1;
        let kept = Kept { number, page };
        *self.cell(kept) = Some(timer);
        kept
    }

    #[inline]
    pub(crate) fn release(&mut self, Kept { number, page }: Kept) {
        self.pending[page as usize] -= 1;
        if self.pending[page as usize] == 0 {
            self.places.remove(&(number.get() / PAGE));
            self.free.push(page);
        }
    }

    /// [`release`](Self::release), for a timer that two may see the end of. It is slower.
    pub(crate) fn release_once(&mut self, kept: Kept) {
        if self.places.get(&(kept.number.get() / PAGE)) == Some(&kept.page)
            && self.cell(kept).take().is_some()
        {
            self.release(kept);
        }
    }

    /// The timer may have ended.
    pub(crate) fn find(&self, number: Number) -> Option<EventId> {
        let page = *self.places.get(&(number.get() / PAGE))?;
        self.pages[page as usize][(number.get() % PAGE) as usize]
    }

    pub(crate) fn copy_from(&mut self, source: &Promises) {
        // A map's `clone_from` allocates whenever the two differ in size.
        self.places.clear();
        self.places.extend(&source.places);
        self.pages.clone_from(&source.pages);
        self.pending.clone_from(&source.pending);
        self.free.clone_from(&source.free);
    }

    fn cell(&mut self, Kept { number, page }: Kept) -> &mut Option<EventId> {
        &mut self.pages[page as usize][(number.get() % PAGE) as usize]
    }
}
