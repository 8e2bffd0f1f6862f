//! Putting into words where a replay left its tape, or why a recording cannot go on.

use std::fmt;

use super::{Deck, Entry, Question, Timers};

/// It displays as a sentence.
#[derive(Debug)]
pub(crate) struct Trouble {
    /// The piece of work that met it, which is known only when that ends.
    culprit: Option<String>,
    /// What that did.
    deed: String,
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let culprit = self.culprit.as_deref().unwrap_or("the game");
        f.write_str(&printable(&format!("{culprit} {}", self.deed)))
    }
}

impl Deck {
    /// `deed` goes on from the name of the work that is running, as in "asked for too much".
    pub(crate) fn fail(&mut self, deed: String) {
        let culprit = None;
        self.trouble.get_or_insert(Trouble { culprit, deed });
    }

    /// Names the work that has just ended, if the trouble was its own.
    pub(crate) fn blame(&mut self, culprit: impl FnOnce() -> String) {
        if let Some(trouble) = &mut self.trouble {
            (trouble.culprit).get_or_insert_with(culprit);
        }
    }

    /// Makes sure that a replayed step has used all its entries.
    pub(crate) fn expect_no_more(&mut self) {
        if !self.entries.is_empty() {
            self.diverge("did nothing more".into());
        }
    }

    #[cold]
    pub(super) fn diverge_on(&mut self, entry: &Entry) {
        let deed = match (entry, self.entries.front()) {
            (Entry::Events(count, _, timers), Some(Entry::Events(recorded, _, then)))
                if (count, timers) == (recorded, then) =>
            {
                return self.fail("ran other events than on the tape, or in another order".into());
            }
            _ => self.deed(entry),
        };
        self.diverge(deed);
    }

    fn diverge(&mut self, deed: String) {
        if self.trouble.is_some() {
            return;
        }
        let doer = self.entries.iter().find_map(|entry| match entry {
            Entry::Done(name, _) => Some(self.names.get(*name)),
            Entry::Events(..) => Some("the pass"),
            _ => None,
        });
        let doer = doer.unwrap_or("the game");
        let recorded = match self.entries.front() {
            Some(entry) => format!("{doer} {}", self.deed(entry)),
            None => "nothing more happened".into(),
        };
        self.fail(format!("{deed}, but on the tape {recorded}"));
    }

    fn deed(&self, entry: &Entry) -> String {
        match entry {
            Entry::Decision(question, ..) | Entry::Count(question, _) => match question {
                Question::HasTime => "called `has_time`",
                Question::TimeLeft => "called `time_left`",
                Question::MaintenanceHasTime => "had more maintenance to do",
                Question::MailboxHasRoom => "sent a request to the mailbox",
                Question::MailboxHasMore => "emptied the mailbox",
                Question::MailboxCleared => "cleared the mailbox",
            }
            .into(),
            Entry::Marks(_) => "began a drain of maintenance".into(),
            Entry::Letter(_) | Entry::OwnLetter => "applied the mailbox".into(),
            Entry::Applied(refused) => format!("had {refused} of its requests refused"),
            Entry::Woken(_) => "had routines to wake".into(),
            Entry::RemoteReloads(_) => "ran another thread's reload".into(),
            Entry::JobSwitched(key, _) => format!("switched the job {key:?}"),
            Entry::Input(name, _) | Entry::InputPending(name) | Entry::InputPanicked(name) => {
                format!("asked for the input {:?}", self.names.get(*name))
            }
            Entry::Check(name, _) => format!("made the check {:?}", self.names.get(*name)),
            Entry::Panicked(_) => "panicked".into(),
            Entry::Events(count, _, timers) => format!("ran up to event {count}, {timers}"),
            Entry::Done(_, timers) => format!("ended {timers}"),
        }
    }
}

impl fmt::Display for Timers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Timers { armed, pending } = self;
        write!(f, "with {armed} armed or moved and {pending} pending")
    }
}

/// Names come from the host or from a file, and must not steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
