//! Writing the entries of one step, or reading them back in the same order.

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::{AtomicU32, Ordering};

use foldhash::HashMap;

use super::awaited::Awaited;
use super::{Entry, NO_TAPE, Name, Question, Record, Step, TapeId, Timers, Trouble};

#[derive(Debug)]
pub(crate) struct Deck {
    pub(crate) id: TapeId,
    pub(crate) is_replaying: bool,
    pub(crate) step: Step,
    /// Written so far, or still to be read.
    pub(super) entries: VecDeque<Entry>,
    pub(super) names: Names,
    /// The first thing that went wrong. Nothing is read after it.
    pub(crate) trouble: Option<Trouble>,
    pub(crate) awaited: Awaited,
    /// As they were at the last entry that has them.
    timers: Timers,
    /// Whether there have been entries since then.
    is_unsettled: bool,
}

#[derive(Debug, Default)]
pub(super) struct Names {
    all: Vec<String>,
    places: HashMap<String, Name>,
    /// How many of them earlier records have had.
    written: usize,
    room: String,
}

impl Names {
    fn add(&mut self, name: String) -> Name {
        let place = self.all.len() as Name;
        self.places.insert(name.clone(), place);
        self.all.push(name);
        place
    }

    pub(super) fn get(&self, name: Name) -> &str {
        self.all.get(name as usize).map_or("?", String::as_str)
    }
}

impl Deck {
    pub(crate) fn new(is_replaying: bool, timers: Timers) -> Box<Deck> {
        static LAST_ID: AtomicU32 = AtomicU32::new(NO_TAPE);
        let next = |last: TapeId| last.wrapping_add(1).max(NO_TAPE + 1);
        Box::new(Deck {
            id: next(LAST_ID.update(Ordering::Relaxed, Ordering::Relaxed, next)),
            is_replaying,
            step: Step::Wait,
            entries: VecDeque::new(),
            names: Names::default(),
            trouble: None,
            awaited: Awaited::default(),
            timers,
            is_unsettled: false,
        })
    }

    /// Takes the step that has been recorded.
    pub(crate) fn unload(&mut self) -> Record {
        let room = VecDeque::with_capacity(self.entries.len().next_power_of_two());
        let written = mem::replace(&mut self.names.written, self.names.all.len());
        Record {
            step: self.step,
            names: self.names.all[written..].to_vec(),
            entries: mem::replace(&mut self.entries, room).into(),
        }
    }

    /// Gives it a step to replay.
    pub(crate) fn load(&mut self, record: Record) {
        // Names that only the replay has used must not take the places of the tape's.
        for name in self.names.all.drain(self.names.written..) {
            self.names.places.remove(&name);
        }
        for name in record.names {
            self.names.add(name);
        }
        self.names.written = self.names.all.len();
        (self.step, self.entries) = (record.step, record.entries.into());
    }

    /// The place of the name that is these parts together.
    pub(crate) fn name(&mut self, parts: &[&str]) -> Name {
        let Names { places, room, .. } = &mut self.names;
        room.clear();
        room.extend(parts.iter().copied());
        match places.get(room) {
            Some(&place) => place,
            None => self.names.add(self.names.room.clone()),
        }
    }

    pub(crate) fn name_at(&self, name: Name) -> &str {
        self.names.get(name)
    }

    /// Whether the tape has had this name so far.
    pub(crate) fn has_had(&self, name: Name) -> bool {
        (name as usize) < self.names.written
    }

    pub(crate) fn write(&mut self, entry: Entry) {
        self.is_unsettled = true;
        self.entries.push_back(entry);
    }

    /// The next entry, which must answer `asked`.
    pub(crate) fn read(&mut self, asked: Entry) -> Option<Entry> {
        let entry = self.read_if(|entry| entry.answers(&asked));
        if entry.is_none() {
            self.diverge_on(&asked);
        }
        entry
    }

    /// The next entry, if it is one that is written only when there is something to tell.
    pub(crate) fn read_if(&mut self, is_wanted: impl FnOnce(&Entry) -> bool) -> Option<Entry> {
        let may_read = self.is_replaying && self.trouble.is_none();
        let entry = (self.entries).pop_front_if(|entry| may_read && is_wanted(entry));
        self.is_unsettled |= entry.is_some();
        entry
    }

    /// Writes `entry`, or makes sure that it is next.
    pub(crate) fn agree(&mut self, entry: Entry) {
        if !self.is_replaying {
            self.write(entry);
        } else if self.read_if(|next| *next == entry).is_none() {
            self.diverge_on(&entry);
        }
    }

    pub(super) fn write_decision(&mut self, question: Question, answer: bool) {
        match self.entries.back_mut() {
            Some(Entry::Decision(asked, given, times))
                if (*asked, *given) == (question, answer) && *times < u32::MAX =>
            {
                *times += 1;
            }
            _ => self.write(Entry::Decision(question, answer, 1)),
        }
    }

    pub(super) fn read_decision(&mut self, question: Question) -> bool {
        let Some(Entry::Decision(_, answer, times)) = self.read(Entry::Decision(question, true, 1))
        else {
            return false;
        };
        if times > 1 {
            (self.entries).push_front(Entry::Decision(question, answer, times - 1));
        }
        answer
    }

    /// Ends a piece of work. One that changed no timers and asked nothing leaves no trace, so a
    /// replay can do without the console, or have one that the recording did not.
    pub(crate) fn settle(&mut self, place: &[&str], timers: Timers) {
        if self.is_unsettled || timers != self.timers {
            let done = Entry::Done(self.name(place), self.change_to(timers));
            self.agree(done);
            self.is_unsettled = false;
        }
        self.blame(|| place.concat());
    }

    /// As [`settle`](Self::settle), for a stretch of the pass.
    pub(crate) fn settle_events(&mut self, count: u64, digest: u32, timers: Timers) {
        let events = Entry::Events(count, digest, self.change_to(timers));
        self.agree(events);
        self.is_unsettled = false;
    }

    /// Accepts a change that the tape itself has asked for.
    pub(crate) fn rebase(&mut self, timers: Timers) {
        (self.timers, self.is_unsettled) = (timers, false);
    }

    fn change_to(&mut self, timers: Timers) -> Timers {
        let before = mem::replace(&mut self.timers, timers);
        // A restored scheduler may have armed fewer.
        let armed = timers.armed.saturating_sub(before.armed);
        Timers { armed, ..timers }
    }
}
