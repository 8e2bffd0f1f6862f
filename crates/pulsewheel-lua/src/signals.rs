//! Who waits for which signal, and what a signal carries.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mlua::Value;
use parking_lot::Mutex;

use crate::saved;

const LONGEST_NAME: usize = 255;
const LARGEST_VALUE: usize = 64 << 10;

pub(crate) type Name = Arc<[u8]>;

/// A value outside any state, as waiters may be in several.
pub(crate) type Payload = Arc<[u8]>;

/// For each name, its waiters in the order in which they came.
pub(crate) struct Signals<W>(Arc<Mutex<Waiters<W>>>);

struct Waiters<W> {
    by_name: HashMap<Name, BTreeMap<u64, W>>,
    tickets: u64,
}

/// Dropping it takes the waiter off the list.
pub(crate) struct Subscription<W> {
    waiters: Arc<Mutex<Waiters<W>>>,
    name: Name,
    ticket: u64,
}

pub(crate) fn name(bytes: &[u8]) -> Result<Name, String> {
    match (1..=LONGEST_NAME).contains(&bytes.len()) {
        true => Ok(bytes.into()),
        false => Err(format!("a signal's name has 1 to {LONGEST_NAME} bytes")),
    }
}

/// No value is `true`, since to a waiter `nil` is a timeout.
pub(crate) fn payload(value: &Value) -> Result<Payload, String> {
    let value = if value.is_nil() {
        &Value::Boolean(true)
    } else {
        value
    };
    saved::encode("a signal's value", value, LARGEST_VALUE).map(Payload::from)
}

impl<W> Signals<W> {
    pub(crate) fn new() -> Self {
        let by_name = HashMap::new();
        Signals(Arc::new(Mutex::new(Waiters {
            by_name,
            tickets: 0,
        })))
    }

    pub(crate) fn subscribe(&self, name: Name, waiter: W) -> Subscription<W> {
        let mut waiters = self.0.lock();
        waiters.tickets += 1;
        let ticket = waiters.tickets;
        let list = waiters.by_name.entry(Arc::clone(&name)).or_default();
        list.insert(ticket, waiter);
        Subscription {
            waiters: Arc::clone(&self.0),
            name,
            ticket,
        }
    }

    /// Takes them off the list.
    pub(crate) fn take(&self, name: &[u8]) -> impl Iterator<Item = W> + use<W> {
        let list = self.0.lock().by_name.remove(name);
        list.unwrap_or_default().into_values()
    }
}

impl<W> Drop for Subscription<W> {
    fn drop(&mut self) {
        let by_name = &mut self.waiters.lock().by_name;
        if let Some(list) = by_name.get_mut(&self.name) {
            list.remove(&self.ticket);
            if list.is_empty() {
                by_name.remove(&self.name);
            }
        }
    }
}

#[test]
fn a_name_is_forgotten_with_its_last_waiter() {
    let signals = Signals::new();
    let [first, second] = [1, 2].map(|waiter| signals.subscribe(name(b"door").unwrap(), waiter));
    drop(first);
    assert_eq!(signals.0.lock().by_name[&b"door"[..]].len(), 1);
    drop(second);
    assert!(signals.0.lock().by_name.is_empty());
}
