//! Plays a workload through the real scheduler. A handler only advances the manual clock.

use anyhow::Result;
use indicatif::ProgressBar;
use pulsewheel::{Every, ManualClock, Scheduler, Tick, Ticks, Timer};

use super::record::Record;
use super::workload::{Load, Workload};

pub(super) fn play(workload: &Workload, progress: ProgressBar) -> Result<Record> {
    let clock = ManualClock::new();
    let config = workload.budget.config().seed(workload.seed);
    let mut scheduler = Scheduler::with_clock(config, clock.clone())?;
    arm(&mut scheduler, workload)?;

    let mut record = Record::new(workload, Some(workload.pulses));
    for _ in 0..workload.pulses {
        while let Some(fired) = scheduler.next_due() {
            let load = fired.event;
            clock.advance(load.cost);
            record.event(load, load.cost, fired.late.0, fired.missed);
        }
        record.pass(&scheduler.advance());
        progress.inc(1);
    }
    end_run(&mut scheduler, &mut record)?;
    Ok(record)
}

pub(super) fn arm<'a>(scheduler: &mut Scheduler<&'a Load>, workload: &'a Workload) -> Result<()> {
    for load in &workload.loads {
        let every = load.every.map(|every| {
            let every = match load.delay {
                true => Every::delay(Ticks(every)),
                false if load.spread => Every::rate(Ticks(every)).spread(),
                false => Every::rate(Ticks(every)),
            };
            every.jitter(Ticks(load.jitter))
        });
        for index in 0..load.count {
            let timer = Timer::at(Tick(load.first_of(index)));
            let timer = if load.urgent { timer.urgent() } else { timer };
            let armed = match every {
                Some(every) => scheduler.repeat(timer, every, load),
                None => scheduler.schedule(timer, load),
            };
            armed.map_err(|refused| refused.reason)?;
        }
    }
    Ok(())
}

/// Ends the record, and pulls the final backlog without running it. Otherwise a kind that was starved
/// to the end would look as if it had never been late.
pub(super) fn end_run(scheduler: &mut Scheduler<&Load>, record: &mut Record) -> Result<()> {
    record.end();
    let end = scheduler.now();
    while scheduler
        .next_deadline()
        .is_some_and(|deadline| deadline < end)
    {
        while let Some(fired) = scheduler.next_due() {
            if !fired.last {
                scheduler.cancel(fired.id)?;
            }
            if fired.due < end {
                record.waiting(fired.event, end.0 - fired.due.0);
            }
        }
        scheduler.advance();
    }
    Ok(())
}
