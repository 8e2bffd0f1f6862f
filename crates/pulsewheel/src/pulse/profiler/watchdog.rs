//! The thread that notices a hung pulse. The game thread publishes one word, its [`Position`],
//! and the watchdog looks at it several times in each limit.
//!
//! An episode is a pulse's work, or one outermost span apart from that. A hang is an episode that
//! lasts, so a pulse that loops for ever through short spans is caught too.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::labels::Labels;
use super::{Category, Label, Profiler, log};
use crate::panics::{Panic, catch, lock, log_panic};
use crate::{ConfigError, Tick};

const LOOKS_PER_LIMIT: u32 = 8;

/// A pulse that is not finishing. See [`ProfilerConfig::watchdog`](super::ProfilerConfig::watchdog).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hang {
    /// The tick of the latest pulse to begin.
    pub tick: Tick,
    /// The name of the innermost open span, if there is one.
    pub name: Option<String>,
    /// That span's category.
    pub category: Option<Category>,
    /// It has lasted at least this long.
    pub lasted: Duration,
}

type Listener = dyn Fn(&Hang) + Send + Sync;

impl Profiler {
    /// For `pulsewheel-console`, and no part of the API. The watchdog calls `listener` for each hang,
    /// before `on_hang`, for as long as the caller keeps it. Returns whether there is a watchdog.
    #[doc(hidden)]
    pub fn report_hangs_to(&self, listener: &Arc<impl Fn(&Hang) + Send + Sync + 'static>) -> bool {
        let Some(watchdog) = &self.watchdog else {
            return false;
        };
        let mut listeners = lock(&watchdog.shared.listeners);
        listeners.retain(|listener| listener.strong_count() > 0);
        listeners.push(Arc::downgrade(listener) as Weak<Listener>);
        true
    }
}

/// A callback that a config can clone and compare.
#[derive(Clone)]
pub(super) struct OnHang(Arc<Listener>);

impl OnHang {
    pub(super) fn new(callback: impl Fn(&Hang) + Send + Sync + 'static) -> OnHang {
        OnHang(Arc::new(callback))
    }
}

impl PartialEq for OnHang {
    fn eq(&self, other: &OnHang) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for OnHang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OnHang")
    }
}

/// From the top: the episode, whether it is a pulse's work, and the innermost label's index.
#[derive(Clone, Copy, Debug)]
struct Position(u64);

impl Position {
    const NO_LABEL: u16 = u16::MAX;
    const WORKING: u64 = 1 << 16;

    #[inline]
    fn new(episode: u64, working: bool, label: Option<u16>) -> Position {
        let working = if working { Position::WORKING } else { 0 };
        Position(episode << 17 | working | u64::from(label.unwrap_or(Position::NO_LABEL)))
    }

    fn episode(self) -> u64 {
        self.0 >> 17
    }

    fn is_working(self) -> bool {
        self.0 & Position::WORKING != 0
    }

    fn label(self) -> Option<usize> {
        let index = self.0 as u16;
        (index != Position::NO_LABEL).then_some(index.into())
    }
}

/// Decides when an episode has lasted too long. It counts looks instead of reading a clock, so a
/// process that was suspended is not taken for a hung one.
#[derive(Debug, Default)]
struct Detector {
    episode: u64,
    lasted: Duration,
    reported: bool,
}

impl Detector {
    fn look(&mut self, position: Position, limit: Duration, idle: Duration) -> Option<Duration> {
        let resting = !position.is_working() && position.label().is_none();
        if resting || position.episode() != self.episode {
            *self = Detector {
                episode: position.episode(),
                ..Detector::default()
            };
            return None;
        }
        self.lasted += limit / LOOKS_PER_LIMIT;
        let allowed = if position.is_working() {
            limit
        } else {
            limit + idle
        };
        let hung = !self.reported && self.lasted >= allowed;
        self.reported |= hung;
        hung.then_some(self.lasted)
    }
}

#[derive(Debug)]
struct Shared {
    position: AtomicU64,
    tick: AtomicU64,
    /// How long idle work may rightly wait, in nanoseconds.
    idle: AtomicU64,
    names: Mutex<Vec<(String, Category)>>,
    listeners: Mutex<Vec<Weak<Listener>>>,
}

impl Shared {
    fn names(&self) -> MutexGuard<'_, Vec<(String, Category)>> {
        lock(&self.names)
    }

    fn watch(&self, limit: Duration, on_hang: Option<OnHang>, stop: Receiver<()>) {
        let mut detector = Detector::default();
        while stop.recv_timeout(limit / LOOKS_PER_LIMIT) == Err(RecvTimeoutError::Timeout) {
            let position = Position(self.position.load(Ordering::Acquire));
            let tick = Tick(self.tick.load(Ordering::Relaxed));
            let idle = Duration::from_nanos(self.idle.load(Ordering::Relaxed));
            let Some(lasted) = detector.look(position, limit, idle) else {
                continue;
            };
            let (name, category) = position
                .label()
                .map(|index| self.names()[index].clone())
                .unzip();
            let hang = Hang {
                tick,
                name,
                category,
                lasted,
            };
            log::hang(&hang);
            let mut callbacks =
                Vec::from_iter(lock(&self.listeners).iter().filter_map(Weak::upgrade));
            callbacks.extend(on_hang.clone().map(|OnHang(callback)| callback));
            for Panic { message, at } in callbacks.iter().filter_map(|it| catch(|| it(&hang)).err())
            {
                // It needs no limit, as it comes at most once for each hang's own line.
                log_panic(
                    Some(tick),
                    "watchdog",
                    "on_hang",
                    &message,
                    at.as_deref(),
                    0,
                );
            }
        }
    }
}

/// The game thread's end. Dropping it ends the thread.
#[derive(Debug)]
pub(super) struct Watchdog {
    shared: Arc<Shared>,
    names_shared: usize,
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Watchdog {
    pub(super) fn start(limit: Duration, on_hang: Option<OnHang>) -> Result<Watchdog, ConfigError> {
        let shared = Arc::new(Shared {
            position: Position::new(0, false, None).0.into(),
            tick: 0.into(),
            idle: 0.into(),
            names: Mutex::default(),
            listeners: Mutex::default(),
        });
        let (stop, stopped) = crossbeam_channel::bounded(1);
        let watched = Arc::clone(&shared);
        let thread = thread::Builder::new()
            .name("pulse-watchdog".into())
            .spawn(move || watched.watch(limit, on_hang, stopped))
            .map_err(|cause| {
                ConfigError::new("watchdog", format!("could not start its thread: {cause}"))
            })?;
        Ok(Watchdog {
            shared,
            names_shared: 0,
            stop,
            thread: Some(thread),
        })
    }

    /// To be called before a new label is published.
    #[inline]
    pub(super) fn learn_names(&mut self, labels: &Labels) {
        let new = &labels.entries[self.names_shared..];
        if !new.is_empty() {
            self.shared.names().extend(
                new.iter()
                    .map(|entry| (entry.name.to_string(), entry.category)),
            );
            self.names_shared = labels.entries.len();
        }
    }

    #[inline]
    pub(super) fn set_tick(&self, tick: Tick) {
        self.shared.tick.store(tick.0, Ordering::Relaxed);
    }

    #[inline]
    pub(super) fn allow_idle(&self, nanos: u64) {
        self.shared.idle.store(nanos, Ordering::Relaxed);
    }

    #[inline]
    pub(super) fn publish(&self, episode: u64, working: bool, label: Option<Label>) {
        let position = Position::new(episode, working, label.map(|label| label.index));
        self.shared.position.store(position.0, Ordering::Release);
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        _ = self.stop.send(());
        _ = self.thread.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of 100 looks, a second apart, report a hang. The limit is 8 s and the period 20 s.
    fn alarms(position: impl Fn(u64) -> Position) -> Vec<u64> {
        let (limit, period) = (Duration::from_secs(8), Duration::from_secs(20));
        let mut detector = Detector::default();
        (0..100)
            .filter(|&look| detector.look(position(look), limit, period).is_some())
            .collect()
    }

    #[test]
    fn a_sleeping_loop_is_not_hung() {
        assert_eq!(alarms(|_| Position::new(1, false, None)), [0; 0]);
    }

    #[test]
    fn successive_pulses_seen_in_one_task_are_not_hung() {
        assert_eq!(
            alarms(|look| Position::new(1 + look / 8, true, Some(3))),
            [0; 0]
        );
    }

    #[test]
    fn each_hang_is_reported_once_even_if_it_moves_between_spans() {
        assert_eq!(
            alarms(|look| Position::new(1 + look / 50, true, Some(look as u16))),
            [8, 58]
        );
    }

    #[test]
    fn idle_work_has_a_period_more() {
        assert_eq!(alarms(|_| Position::new(1, false, Some(0))), [28]);
    }
}
