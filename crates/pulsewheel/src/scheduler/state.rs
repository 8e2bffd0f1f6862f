//! What the `snapshot` module needs of the scheduler's insides, to rebuild one from outside.

pub(crate) use super::id::Tag;
pub(crate) use super::record::Record;
pub(crate) use super::relations::{Relations, Role};
pub(crate) use super::rhythm::Rhythm;
pub(crate) use super::timer::Links;
pub(crate) use super::wheel::MAX_ITEMS;
use super::{Event, Scheduler};

impl<E: Event> Scheduler<E> {
    /// A record for the timer in slot `index`, bound but not yet filed. The links are valid.
    pub(crate) fn new_record(
        &mut self,
        index: u32,
        links: Links,
        urgent: bool,
        paused: bool,
        rhythm: Option<Rhythm>,
    ) -> Record {
        let link = links.any().then(|| self.relations.attach(index, links));
        let mut record = Record::new(
            urgent,
            link,
            rhythm.map(|rhythm| self.rhythms.insert(rhythm)),
        );
        record.set_paused(paused);
        record
    }
}
