//! Plays a workload through the real scheduler. A handler only advances the manual clock.

use anyhow::Result;
use indicatif::ProgressBar;
use pulsewheel::{Every, ManualClock, Scheduler, Tick, Ticks, Timer};

use super::record::Record;
use super::workload::Workload;

/// Each event is the index of its load.
type LoadScheduler = Scheduler<u32>;

pub(super) fn play(workload: &Workload, progress: ProgressBar) -> Result<Record> {
    let clock = ManualClock::new();
    let config = workload.budget.config().seed(workload.seed);
    let mut scheduler = LoadScheduler::with_clock(config, clock.clone())?;
    arm(&mut scheduler, workload)?;

    let mut record = Record::new(workload);
    for _ in 0..workload.pulses {
        while let Some(fired) = scheduler.next_due() {
            let load = &workload.loads[fired.event as usize];
            clock.advance(load.cost);
            record.event(load, fired.late.0, fired.missed);
        }
        record.pass(&scheduler.advance());
        progress.inc(1);
    }
    count_waiting(scheduler, workload, &mut record)?;
    Ok(record)
}

fn arm(scheduler: &mut LoadScheduler, workload: &Workload) -> Result<()> {
    for (index, load) in (0..).zip(&workload.loads) {
        let timer = Timer::at(Tick(load.first));
        let timer = if load.urgent { timer.urgent() } else { timer };
        let every = load.every.map(|every| {
            let every = Every::rate(Ticks(every)).jitter(Ticks(load.jitter));
            if load.spread { every.spread() } else { every }
        });
        for _ in 0..load.count {
            match every {
                Some(every) => scheduler.repeat(timer, every, index)?,
                None => scheduler.schedule(timer, index)?,
            };
        }
    }
    Ok(())
}

/// Pulls the final backlog without running it. Otherwise a kind that was starved to the end would
/// look as if it had never been late.
fn count_waiting(
    mut scheduler: LoadScheduler,
    workload: &Workload,
    record: &mut Record,
) -> Result<()> {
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
                record.waiting(&workload.loads[fired.event as usize], end.0 - fired.due.0);
            }
        }
        scheduler.advance();
    }
    Ok(())
}
