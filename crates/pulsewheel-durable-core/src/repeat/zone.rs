//! Finding a time zone, and which moments its local times mean.

use std::iter;
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use crate::Error;

/// Since the Unix epoch, unless it is a length or a time of day.
pub(super) type Seconds = i64;

pub(super) const DAY: Seconds = 24 * 3_600;

/// No change of the clocks can be as large as this.
const BEYOND_ANY_JUMP: Seconds = 3 * DAY;

/// The system's copy comes first, since it is updated without a new build of the game.
pub(super) fn named(name: &str) -> Result<TimeZone, Error> {
    TimeZone::get(name)
        .or_else(|_| TimeZoneDatabase::bundled().get(name))
        .ok()
        .filter(|zone| zone.iana_name().is_some())
        .ok_or_else(|| {
            Error::Invalid(format!(
                "there is no time zone named {name:?}; try one like \"Europe/Berlin\""
            ))
        })
}

/// The moments that local times mean while one offset from UTC is used to read them.
///
/// A local time that the clocks skip or pass twice is read with the offset from before the change.
/// So when they go forward, a stretch overlaps the next, and when they go back, it leaves a hole.
#[derive(Clone)]
pub(super) struct Stretch {
    pub(super) moments: Range<Seconds>,
    pub(super) offset: Seconds,
}

impl Stretch {
    pub(super) fn within(&self, bounds: &Range<Seconds>) -> Stretch {
        Stretch {
            moments: self.moments.start.max(bounds.start)..self.moments.end.min(bounds.end),
            offset: self.offset,
        }
    }
}

/// The parts of a zone's stretches that are within `bounds`, in order.
pub(super) fn stretches(zone: &TimeZone, bounds: Range<Seconds>) -> impl Iterator<Item = Stretch> {
    let origin = Timestamp::from_second(bounds.start - BEYOND_ANY_JUMP).unwrap_or(Timestamp::MIN);
    let mut changes = zone.following(origin).map(|change| {
        let offset = Seconds::from(change.offset().seconds());
        (change.timestamp().as_second(), offset)
    });
    let mut coming = Some((origin.as_second(), zone.to_offset(origin).seconds().into()));
    iter::from_fn(move || {
        let (start, offset) = coming.take().filter(|&(start, _)| start < bounds.end)?;
        let mut moments = start..bounds.end;
        // Some changes are only of the zone's abbreviation.
        if let Some((moment, next_offset)) = changes.find(|&(_, next)| next != offset) {
            let jump = next_offset - offset;
            moments.end = moment + jump.max(0);
            coming = Some((moment - jump.min(0), next_offset));
        }
        Some(Stretch { moments, offset }.within(&bounds))
    })
    .filter(|stretch| !stretch.moments.is_empty())
}
