//! What timers have in common. Keeping it apart leaves each timer two words, and a large world's cost
//! is mostly cache misses.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{NonNull, fn_addr_eq};
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;

use super::literals::is_literal;
use crate::abi::pw_status::{PW_DUPLICATE, PW_FULL, PW_OUT_OF_RANGE};
use crate::abi::{Outcome, pw_codec, pw_destructor, pw_scheduler};

const MOST_KINDS: usize = 65_536;
pub(crate) const LONGEST_NAME: usize = 255;
const CACHE_BITS: u32 = 11;

#[derive(Clone, Copy)]
pub(crate) struct Behaviour {
    pub(crate) callback: unsafe extern "C" fn(*mut pw_scheduler, *mut c_void) -> i64,
    pub(crate) destructor: pw_destructor,
    pub(crate) repeats: bool,
}

impl Behaviour {
    /// If one function has two addresses, that only makes two kinds.
    #[inline(always)]
    fn is(&self, other: &Behaviour) -> bool {
        let destructor = |it: &Behaviour| it.destructor.map(|function| function as usize);
        fn_addr_eq(self.callback, other.callback)
            && destructor(self) == destructor(other)
            && self.repeats == other.repeats
    }
}

/// The runs of one kind in a pulse.
#[derive(Clone, Copy, Default)]
struct Usage {
    calls: u64,
    /// Of the clock.
    counts: u64,
}

pub(crate) struct Record {
    pub(crate) behaviour: Behaviour,
    /// An address that is known to hold its name for good, or null.
    literal: Cell<*const c_char>,
    usage: Cell<Usage>,
    pub(crate) c_name: CString,
    pub(crate) name: Rc<str>,
    pub(crate) codec: Cell<Option<pw_codec>>,
}

impl Record {
    /// A namesake with another callback may have another type of payload.
    fn offer(&self, codec: pw_codec) {
        if (codec.callback).is_some_and(|it| fn_addr_eq(it, self.behaviour.callback)) {
            self.codec.set(Some(codec));
        }
    }
}

/// It lasts as long as its [`Kinds`], which outlast every timer.
#[derive(Clone, Copy)]
pub(crate) struct Kind(NonNull<Record>);

impl Kind {
    #[inline(always)]
    pub(crate) fn get(&self) -> &Record {
        // SAFETY: no record is ever removed, and an `Rc` can move without voiding pointers into it.
        unsafe { self.0.as_ref() }
    }
}

/// What a kind took of a pulse.
pub(crate) struct Share {
    pub(crate) kind: Rc<str>,
    pub(crate) calls: u64,
    pub(crate) time: Duration,
}

#[derive(Default)]
struct Namesakes {
    records: Vec<Rc<Record>>,
    codec: Option<pw_codec>,
}

pub(crate) struct Kinds {
    by_name: RefCell<HashMap<Rc<str>, Namesakes>>,
    count: Cell<usize>,
    /// By the addresses of the name and the callback, which are the same each time for a literal.
    cache: Box<[Cell<Option<Kind>>; 1 << CACHE_BITS]>,
    /// Those that have run in this pulse.
    used: RefCell<Vec<Kind>>,
}

impl Kinds {
    pub(crate) fn new() -> Kinds {
        Kinds {
            by_name: RefCell::default(),
            count: Cell::new(0),
            cache: Box::new([const { Cell::new(None) }; _]),
            used: RefCell::default(),
        }
    }

    /// # Safety
    /// `name` is a string.
    #[inline(always)]
    pub(crate) unsafe fn find(&self, name: *const c_char, behaviour: Behaviour) -> Outcome<Kind> {
        let addresses = (name.addr() as u64).rotate_left(32) ^ behaviour.callback as usize as u64;
        let place = addresses.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - CACHE_BITS);
        let cached = &self.cache[place as usize];
        let known = cached.get().filter(|it| it.get().behaviour.is(&behaviour));
        match known {
            Some(kind) if kind.get().literal.get() == name => Ok(kind),
            // SAFETY: the caller's promise.
            _ => unsafe { self.find_by_text(name, behaviour, (cached, known)) },
        }
    }

    /// The host may write each name into one buffer, so a kind that is `known` must be compared.
    #[inline(never)]
    unsafe fn find_by_text(
        &self,
        name: *const c_char,
        behaviour: Behaviour,
        (cached, known): (&Cell<Option<Kind>>, Option<Kind>),
    ) -> Outcome<Kind> {
        // SAFETY: as for `find`.
        let text = unsafe { CStr::from_ptr(name) };
        if let Some(kind) = known.filter(|it| *it.get().c_name == *text) {
            return Ok(kind);
        }
        let kind = self.find_or_add(&text.to_string_lossy(), behaviour)?;
        if is_literal(name) {
            kind.get().literal.set(name);
        }
        cached.set(Some(kind));
        Ok(kind)
    }

    #[inline(never)]
    pub(crate) fn find_or_add(&self, name: &str, behaviour: Behaviour) -> Outcome<Kind> {
        let mut by_name = self.by_name.borrow_mut();
        let mut records = by_name.get(name).into_iter().flat_map(|it| &it.records);
        match records.find(|record| record.behaviour.is(&behaviour)) {
            Some(record) => return Ok(Kind(NonNull::from(&**record))),
            None => self.admit(name)?,
        }
        let record = Rc::new(Record {
            behaviour,
            literal: Cell::default(),
            usage: Cell::default(),
            c_name: CString::new(name).expect("names come from C, so they hold no NUL"),
            name: name.into(),
            codec: Cell::new(None),
        });
        let kind = Kind(NonNull::from(&*record));
        let namesakes = by_name.entry(Rc::clone(&record.name)).or_default();
        namesakes.codec.inspect(|&codec| record.offer(codec));
        namesakes.records.push(record);
        Ok(kind)
    }

    fn admit(&self, name: &str) -> Outcome {
        match self.count.get() {
            _ if name.len() > LONGEST_NAME => return Err(PW_OUT_OF_RANGE),
            MOST_KINDS => return Err(PW_FULL),
            count => self.count.set(count + 1),
        }
        Ok(())
    }

    pub(crate) fn add_codec(&self, name: &str, codec: pw_codec) -> Outcome {
        if self.codec(name).is_some() {
            return Err(PW_DUPLICATE);
        }
        self.admit(name)?;
        let mut by_name = self.by_name.borrow_mut();
        let namesakes = by_name.entry(name.into()).or_default();
        namesakes.codec = Some(codec);
        namesakes.records.iter().for_each(|it| it.offer(codec));
        Ok(())
    }

    pub(crate) fn codec(&self, name: &str) -> Option<pw_codec> {
        self.by_name.borrow().get(name)?.codec
    }

    #[inline(always)]
    pub(crate) fn charge(&self, kind: Kind, counts: u64) {
        let usage = kind.get().usage.get();
        if usage.calls == 0 {
            self.note_use(kind);
        }
        kind.get().usage.set(Usage {
            calls: usage.calls + 1,
            counts: usage.counts + counts,
        });
    }

    #[cold]
    fn note_use(&self, kind: Kind) {
        self.used.borrow_mut().push(kind);
    }

    /// What has been charged in this pulse.
    pub(crate) fn shares(&self, time_in: impl Fn(u64) -> Duration) -> Vec<Share> {
        let share = |kind: &Kind| Share {
            kind: Rc::clone(&kind.get().name),
            calls: kind.get().usage.get().calls,
            time: time_in(kind.get().usage.get().counts),
        };
        self.used.borrow().iter().map(share).collect()
    }

    pub(crate) fn clear_shares(&self) {
        for kind in self.used.borrow_mut().drain(..) {
            kind.get().usage.take();
        }
    }
}
