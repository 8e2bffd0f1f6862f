//! Listing pending timers, and telling C of one. Those of jobs are not the host's to see.

use pulsewheel::{Event, EventId, Every, Owner, Ticks};

use super::state::State;
use super::work::{Call, Work};
use crate::abi::pw_status::PW_INVALID_ID;
use crate::abi::{Outcome, pw_owner, pw_timer_info};

impl State {
    /// `None` is any kind, and a zeroed owner is any owner or none.
    pub(crate) fn list(&self, kind: Option<&str>, owner: pw_owner) -> Outcome<Vec<EventId>> {
        let owner = self.live_or_none(owner)?;
        let wanted = |(id, work): (EventId, &Work)| {
            (work.as_call().is_some() && kind.is_none_or(|kind| kind == work.kind())).then_some(id)
        };
        Ok(self.timers(|timers| match owner {
            Some(owner) => timers.owned(owner).filter_map(wanted).collect(),
            None => timers.pending().filter_map(wanted).collect(),
        }))
    }

    /// Among the timers of `owner` and its named children, or among those that have no owner.
    pub(crate) fn soonest(&self, kind: &str, owner: pw_owner) -> Outcome<Option<EventId>> {
        let (ids, owner) = (self.list(Some(kind), owner)?, owner.optional()?);
        let own = ids.into_iter().filter(|&id| self.is_own(id, owner));
        Ok(own.min_by_key(|&id| self.timers(|timers| timers.remaining(id))))
    }

    /// For a timer within `owner`, whether it is not that of another entity below it.
    pub(super) fn is_own(&self, id: EventId, owner: Option<Owner>) -> bool {
        self.timers(|timers| {
            let key_of = |owner: Option<Owner>| timers.owner_key(owner?);
            key_of(timers.info(id).and_then(|it| it.owner)) == key_of(owner)
        })
    }

    pub(crate) fn call_of(&self, id: EventId) -> Outcome<Call> {
        self.check_pending(id)?;
        self.timers(|timers| timers.get(id)?.as_call())
            .ok_or(PW_INVALID_ID)
    }

    pub(crate) fn info(&self, id: EventId) -> Outcome<pw_timer_info> {
        self.info_with(id, self.call_of(id)?).ok_or(PW_INVALID_ID)
    }

    /// For a pending timer that has `call`, or is about to.
    pub(super) fn info_with(&self, id: EventId, call: Call) -> Option<pw_timer_info> {
        let signed = |ticks: Ticks| ticks.0.try_into().unwrap_or(i64::MAX);
        self.timers(|timers| {
            let info = timers.info(id)?;
            let key_of = |party: Option<_>| party.and_then(|it| timers.owner_key(it)).unwrap_or(0);
            // The library pauses a timer for its last run, which is no pause of the host's.
            let is_held_over = self.running.is_holding(id) && !self.running.changes().was_paused;
            let paused = match is_held_over {
                true => info
                    .owner
                    .is_some_and(|owner| timers.owner_is_paused(owner)),
                false => info.paused,
            };
            let runs_at = timers.runs_at(id).unwrap_or(timers.now() + info.remaining);
            Some(pw_timer_info {
                id: id.into(),
                kind: call.kind.get().c_name.as_ptr(),
                callback: Some(call.kind.get().behaviour.callback),
                payload: call.payload,
                owner: info.owner.into(),
                target: info.target.into(),
                tie: info.tie.into(),
                owner_key: key_of(info.owner),
                target_key: key_of(info.target),
                tie_key: key_of(info.tie),
                key: info.key.unwrap_or(0),
                remaining: signed(info.remaining),
                runs_at: if paused { -1 } else { signed(Ticks(runs_at.0)) },
                every: info.every.map_or(0, |every| signed(every.interval())),
                times: info.every.and_then(Every::runs_left).unwrap_or(0),
                urgent: info.urgent,
                paused,
                held: info.held,
                reserved: [0; 4],
            })
        })
    }
}
