//! What timers have in common. Keeping it apart leaves each timer two words, and a large world's cost
//! is mostly cache misses.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::ptr::{NonNull, fn_addr_eq};
use std::rc::Rc;

use crate::barrier::Outcome;
use crate::pw_status::{PW_FULL, PW_OUT_OF_RANGE};
use crate::{pw_destructor, pw_scheduler};

const MOST_KINDS: usize = 65_536;
pub(crate) const LONGEST_NAME: usize = 255;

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

pub(crate) struct Record {
    pub(crate) name: Rc<str>,
    pub(crate) behaviour: Behaviour,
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

#[derive(Default)]
pub(crate) struct Kinds {
    by_name: RefCell<HashMap<Rc<str>, Vec<Rc<Record>>>>,
    count: Cell<usize>,
    last: Cell<Option<Kind>>,
}

impl Kinds {
    #[inline(always)]
    pub(crate) fn find(&self, name: &CStr, behaviour: &Behaviour) -> Outcome<Kind> {
        match self.last.get() {
            Some(last)
                if last.get().behaviour.is(behaviour)
                    && last.get().name.as_bytes() == name.to_bytes() =>
            {
                Ok(last)
            }
            _ => self
                .find_or_add(&name.to_string_lossy(), *behaviour)
                .inspect(|&kind| self.last.set(Some(kind))),
        }
    }

    #[inline(never)]
    fn find_or_add(&self, name: &str, behaviour: Behaviour) -> Outcome<Kind> {
        let mut by_name = self.by_name.borrow_mut();
        let mut namesakes = by_name.get(name).into_iter().flatten();
        match namesakes.find(|record| record.behaviour.is(&behaviour)) {
            Some(record) => return Ok(Kind(NonNull::from(&**record))),
            None if name.len() > LONGEST_NAME => return Err(PW_OUT_OF_RANGE),
            None if self.count.get() == MOST_KINDS => return Err(PW_FULL),
            None => self.count.set(self.count.get() + 1),
        }
        let record = Rc::new(Record {
            name: name.into(),
            behaviour,
        });
        let kind = Kind(NonNull::from(&*record));
        by_name
            .entry(Rc::clone(&record.name))
            .or_default()
            .push(record);
        Ok(kind)
    }
}
