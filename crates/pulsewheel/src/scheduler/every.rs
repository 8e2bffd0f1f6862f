//! What the host asks of a repeat.

use std::fmt;
use std::time::Duration;

use super::Error;
use super::work::Work;
use crate::time::{Rate, Tempo, Ticks, nanos};

const KEEPS_PHASE: u32 = 1;
const SPREAD: u32 = 1 << 1;
const COUNTED: u32 = 1 << 2;
const COUNTS_BEATS: u32 = 1 << 3;
/// The interval is in nanoseconds, until a scheduler gives it a rate.
const NEEDS_RATE: u32 = 1 << 4;
const FLAG_BITS: u32 = 5;
const FLAGS: u32 = (1 << FLAG_BITS) - 1;

/// How a timer repeats after its first run. Its lengths are in the time of the timer's owner.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Every {
    /// Rounded up.
    pub(crate) interval: Ticks,
    pub(crate) jitter: Ticks,
    pub(super) count: u32,
    /// The millionths of a tick by which the interval was rounded, above the flags. Sharing a word
    /// keeps a repeat's state within 32 bytes.
    bits: u32,
}

impl Every {
    /// Keeps its beat: each deadline is `interval` after the last deadline. Beats that pass while
    /// a run is late are skipped, and counted in [`Fired::missed`](crate::Fired::missed).
    #[inline]
    pub fn rate(interval: Ticks) -> Every {
        Every::delay(interval).with(KEEPS_PHASE)
    }

    /// Keeps its gap: each deadline is `interval` after the tick on which the last run happened.
    #[inline]
    pub fn delay(interval: Ticks) -> Every {
        Every {
            interval,
            jitter: Ticks(0),
            count: 0,
            bits: 0,
        }
    }

    /// A [`rate`](Self::rate) that need not be a whole number of ticks. The interval is kept to a
    /// millionth of a tick, rounded down, so 100 ms at 64 ticks a second beats ten times a second.
    /// One that is shorter than a tick runs on each tick, and counts its other beats as missed.
    pub fn period(interval: Duration, rate: Rate) -> Every {
        Every::rate(Ticks(0)).with_interval(Work::at_most(interval, rate.into()))
    }

    /// A [`period`](Self::period) at the [rate](crate::Config::rate) of the scheduler that it is
    /// given to. One that knows no rate refuses it with [`Error::NoRate`]. It is at most 584 years.
    pub fn rate_duration(interval: Duration) -> Every {
        Every::delay_duration(interval).with(KEEPS_PHASE)
    }

    /// A [`delay`](Self::delay), converted as [`rate_duration`](Self::rate_duration) is.
    pub fn delay_duration(interval: Duration) -> Every {
        Every::delay(Ticks(nanos(interval))).with(NEEDS_RATE)
    }

    /// Ends after this many runs, the first included. It undoes [`beats`](Self::beats).
    #[inline]
    pub fn times(self, runs: u32) -> Every {
        Every {
            count: runs,
            bits: self.bits & !COUNTS_BEATS | COUNTED,
            ..self
        }
    }

    /// Ends after this many beats, whether they were run or missed. Over all its runs,
    /// `1 + missed` adds up to exactly `beats`, so damage over time deals the same under lag. Use it
    /// on a `rate`, since a `delay` misses no beats. It undoes [`times`](Self::times).
    #[inline]
    pub fn beats(self, beats: u32) -> Every {
        self.times(beats).with(COUNTS_BEATS)
    }

    /// Shifts each deadline, the first too, by an amount of up to `most` ticks either way. A `rate`
    /// does not drift. At most `interval − 1` is used.
    ///
    /// The amounts follow from the scheduler's [seed](crate::Config::seed), so give each copy of a
    /// dungeon [its own](crate::pulse::PulseConfig::seed), or all their bosses act alike.
    #[inline]
    pub fn jitter(self, most: Ticks) -> Every {
        Every {
            jitter: most,
            ..self
        }
    }

    /// Puts the first run off by less than one interval, so that repeats of this interval take its
    /// ticks in turn, and 50,000 mobs made at once do not think at once. Implies `rate`.
    #[inline]
    pub fn spread(self) -> Every {
        self.with(SPREAD | KEEPS_PHASE)
    }

    /// The ticks between runs, rounded up. It is zero for a duration that no scheduler has
    /// converted yet.
    pub fn interval(self) -> Ticks {
        match self.has(NEEDS_RATE) {
            true => Ticks(0),
            false => self.interval,
        }
    }

    /// How many runs there are to come, if they are counted. For [`beats`](Self::beats) it is the
    /// beats to come, of which some may be missed.
    #[inline]
    pub fn runs_left(self) -> Option<u32> {
        self.is_counted().then_some(self.count)
    }

    #[inline(always)]
    pub(crate) fn keeps_phase(self) -> bool {
        self.has(KEEPS_PHASE)
    }

    #[inline(always)]
    pub(crate) fn is_spread(self) -> bool {
        self.has(SPREAD)
    }

    #[inline(always)]
    pub(super) fn is_counted(self) -> bool {
        self.has(COUNTED)
    }

    #[inline(always)]
    #[doc(hidden)] // For `pulsewheel-c` too, and no part of the API.
    pub fn counts_beats(self) -> bool {
        self.has(COUNTS_BEATS)
    }

    /// Whether whole ticks and a count of runs say all about it.
    #[inline(always)]
    pub(crate) fn is_simple(self) -> bool {
        !self.has(COUNTS_BEATS | NEEDS_RATE | !FLAGS)
    }

    pub(super) fn uncounted(self) -> Every {
        Every {
            bits: self.bits & !(COUNTED | COUNTS_BEATS),
            ..self
        }
    }

    #[inline]
    pub(crate) fn exact_interval(self) -> Work {
        Work::of(self.interval) - Work(self.rounded_by().into())
    }

    /// The millionths of a tick by which the interval was rounded up.
    #[inline]
    pub(crate) fn rounded_by(self) -> u32 {
        self.bits >> FLAG_BITS
    }

    pub(crate) fn with_interval(self, exact: Work) -> Every {
        let interval = exact.ticks();
        let rounded_by = (Work::of(interval) - exact.max(Work::ZERO)).0.max(0) as u32;
        Every {
            interval,
            bits: rounded_by << FLAG_BITS | self.bits & FLAGS & !NEEDS_RATE,
            ..self
        }
    }

    /// The repeat as a scheduler with this tempo keeps it, if it is a valid one.
    #[inline(always)]
    pub(crate) fn admitted(self, tempo: Option<Tempo>) -> Result<Every, Error> {
        let every = match self.has(NEEDS_RATE) {
            true => self.converted(tempo.ok_or(Error::NoRate)?),
            false => self,
        };
        if every.interval == Ticks(0) || every.runs_left() == Some(0) {
            return Err(Error::ZeroInterval);
        }
        Ok(every)
    }

    /// As a tape holds it, which is before any scheduler has admitted it.
    #[cfg(feature = "serde")]
    pub(crate) fn to_parts(self) -> (Ticks, Ticks, u32, u32) {
        (self.interval, self.jitter, self.count, self.bits)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn from_parts(parts: (Ticks, Ticks, u32, u32)) -> Option<Every> {
        let (interval, jitter, count, bits) = parts;
        let every = Every {
            interval,
            jitter,
            count,
            bits,
        };
        (Work(every.rounded_by().into()) < Work::of(Ticks(1))).then_some(every)
    }

    fn converted(self, tempo: Tempo) -> Every {
        self.with_interval(Work::at_most(Duration::from_nanos(self.interval.0), tempo))
    }

    #[inline(always)]
    fn has(self, flags: u32) -> bool {
        self.bits & flags != 0
    }

    #[inline(always)]
    fn with(self, flags: u32) -> Every {
        Every {
            bits: self.bits | flags,
            ..self
        }
    }
}

/// As the calls that would make it.
impl fmt::Debug for Every {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.keeps_phase() { "rate" } else { "delay" };
        match self.has(NEEDS_RATE) {
            true => write!(
                f,
                "Every::{kind}({:?})",
                Duration::from_nanos(self.interval.0)
            )?,
            false => write!(f, "Every::{kind}({} ticks)", self.exact_interval())?,
        }
        match self.runs_left() {
            Some(beats) if self.counts_beats() => write!(f, ".beats({beats})")?,
            Some(runs) => write!(f, ".times({runs})")?,
            None => {}
        }
        if self.jitter > Ticks(0) {
            write!(f, ".jitter({})", self.jitter)?;
        }
        if self.is_spread() {
            f.write_str(".spread()")?;
        }
        Ok(())
    }
}
