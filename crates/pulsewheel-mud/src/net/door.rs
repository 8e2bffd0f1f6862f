//! Who is let in: the caps on connections, on login attempts and on how fast a client may send.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota};
use tokio::sync::SetOnce;

use super::wire::Hangup;
use crate::config::Limits;
use crate::store::Accounts;
use crate::world::Arrival;

const BYTES_A_SECOND: NonZeroU32 = NonZeroU32::new(4_096).unwrap();
const BYTES_AT_ONCE: NonZeroU32 = NonZeroU32::new(32_768).unwrap();
const TIME_FOR_LAST_WORDS: Duration = Duration::from_secs(1);

pub(crate) struct Door {
    pub(super) accounts: Accounts,
    pub(super) arrivals: Sender<Arrival>,
    limits: Limits,
    logins: DefaultKeyedRateLimiter<IpAddr>,
    inside: Mutex<HashMap<IpAddr, u32>>,
    someone_left: Condvar,
    pub(super) stopping: SetOnce<()>,
}

/// One connection's place, which is given up when this is dropped.
pub(super) struct Ticket {
    pub(super) door: Arc<Door>,
    address: IpAddr,
}

impl Door {
    pub(crate) fn new(limits: &Limits, accounts: Accounts, arrivals: Sender<Arrival>) -> Arc<Door> {
        Arc::new(Door {
            accounts,
            arrivals,
            limits: limits.clone(),
            logins: DefaultKeyedRateLimiter::keyed(Quota::per_minute(limits.logins_per_minute)),
            inside: Mutex::default(),
            someone_left: Condvar::new(),
            stopping: SetOnce::new(),
        })
    }

    pub(super) fn admit(self: &Arc<Door>, peer: IpAddr) -> Result<Ticket, Hangup> {
        // One household has a whole /64.
        let address = match peer.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        let mut inside = self.inside();
        if inside.values().sum::<u32>() >= self.limits.connections.get()
            || inside.get(&address) >= Some(&self.limits.connections_per_address.get())
        {
            return Err(Hangup::Full);
        }
        *inside.entry(address).or_default() += 1;
        Ok(Ticket {
            door: Arc::clone(self),
            address,
        })
    }

    /// Ends all logins. From now on, a link that the game drops is dropped for that reason.
    pub(crate) fn note_stopping(&self) {
        _ = self.stopping.set(());
    }

    /// Gives connections a moment to send what the game last said.
    pub(crate) fn wait_until_empty(&self) {
        drop(
            self.someone_left
                .wait_timeout_while(self.inside(), TIME_FOR_LAST_WORDS, |inside| {
                    !inside.is_empty()
                }),
        );
    }

    fn inside(&self) -> MutexGuard<'_, HashMap<IpAddr, u32>> {
        self.inside.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket {
    pub(super) fn spend_attempt(&self) -> Result<(), Hangup> {
        self.door.logins.retain_recent();
        self.door
            .logins
            .check_key(&self.address)
            .map_err(|_| Hangup::Attempts)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut inside = self.door.inside();
        if let Some(others @ 1..) = inside.remove(&self.address).map(|count| count - 1) {
            inside.insert(self.address, others);
        }
        self.door.someone_left.notify_all();
    }
}

/// Counts all that a client sends, so that a flood which never makes a line is caught too.
pub(super) struct Throttle(DefaultDirectRateLimiter);

impl Throttle {
    pub(super) fn new() -> Throttle {
        Throttle(DefaultDirectRateLimiter::direct(
            Quota::per_second(BYTES_A_SECOND).allow_burst(BYTES_AT_ONCE),
        ))
    }

    pub(super) fn count(&self, bytes: usize) -> Result<(), Hangup> {
        match self.0.check_n(NonZeroU32::MIN.saturating_add(bytes as u32)) {
            Ok(Ok(())) => Ok(()),
            _ => Err(Hangup::Flood),
        }
    }
}
