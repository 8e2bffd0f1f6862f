//! A job under random outcomes, stalls, losses, removals and restarts, against a model that counts
//! one by one.

use fastrand::Rng;
use pulsewheel::jobs::Outcome::{self, *};
use pulsewheel::jobs::{Job, JobHealth};
use pulsewheel::{Every, Tick, Ticks};

use crate::support::*;

struct Model {
    interval: u64,
    keeps_phase: bool,
    beat: u64,
    health: JobHealth,
}

impl Model {
    fn start(&mut self, tick: u64) {
        self.beat = tick;
        self.health.next = Some(Tick(tick));
    }

    fn next_beat(&mut self, now: u64) {
        let mut beat = self.beat + self.interval;
        while beat <= now {
            beat += self.interval;
            self.health.missed += 1;
        }
        self.start(beat);
    }

    fn call(&mut self, now: u64, outcome: Outcome) {
        let after = |wait: Ticks| now + wait.0.max(1);
        self.health.calls += 1;
        match outcome {
            Done if self.keeps_phase => self.next_beat(now),
            Done => self.start(now + self.interval),
            NextAfter(wait) => self.start(after(wait)),
            RetryAfter(wait) | ContinueAfter(wait) => self.health.next = Some(Tick(after(wait))),
            _ => unreachable!(),
        }
        match outcome {
            RetryAfter(_) => self.health.failures += 1,
            ContinueAfter(_) => self.health.slices += 1,
            _ => self.health.completed += 1,
        }
    }

    fn lose(&mut self, now: u64) {
        self.health.rearms += 1;
        match self.keeps_phase {
            true if self.beat > now => self.start(self.beat),
            true => self.next_beat(now),
            false => self.start(now + 1),
        }
    }
}

fn play(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let (interval, first, keeps_phase) = (rng.u64(1..12), rng.u64(0..12), rng.bool());
    let every = if keeps_phase {
        Every::rate
    } else {
        Every::delay
    };
    let job = Job::new(KEY, every(Ticks(interval))).first(Ticks(first));
    // Alone in its scheduler, it has nothing to overtake.
    let job = if rng.bool() { job.keep_up() } else { job };
    let mut rig = Rig::new(job.clone());
    let mut model = Model {
        interval,
        keeps_phase,
        beat: 0,
        health: JobHealth::default(),
    };
    model.health.enabled = true;
    model.start(first);

    for now in 0..300 {
        match rng.u8(..30) {
            0 if model.health.enabled => {
                rig.enable(false);
                (model.health.enabled, model.health.next) = (false, None);
            }
            1..8 => {
                rig.enable(true);
                if !std::mem::replace(&mut model.health.enabled, true) {
                    model.start(now + first);
                }
            }
            8 => {
                rig = rig.with(job.clone());
                model.health.duplicates += 1;
            }
            #[cfg(feature = "serde")]
            9 if model.health.enabled => {
                rig = Rig::around(crate::restoring::copy_of(&rig)).with(job.clone());
                let next = std::mem::take(&mut model.health).next;
                (model.health.enabled, model.health.next) = (true, next);
            }
            10 => {
                let stale = model.health.enabled.then(|| rig.successor().1);
                rig.jobs.remove(&mut rig.world, KEY).unwrap();
                assert!(rig.world.scheduler.is_empty());
                stale.inspect(|run| rig.jobs.run(&mut rig.world, run));
                rig = rig.with(job.clone());
                model.health = JobHealth::default();
                model.health.enabled = true;
                model.start(now + first);
            }
            _ => {}
        }
        match rng.u8(..12) {
            0 if model.health.enabled => {
                rig.world.scheduler.cancel(rig.successor().0).unwrap();
                rig.stall_to(now + 1);
                model.lose(now);
            }
            1..5 => rig.stall_to(now + 1),
            _ => {
                let wait = Ticks(rng.u64(..15));
                let outcomes = [
                    Done,
                    Done,
                    NextAfter(wait),
                    RetryAfter(wait),
                    ContinueAfter(wait),
                ];
                let outcome = rng.choice(outcomes).unwrap();
                rig.world.script = [Some(outcome)].into();
                rig.run_to(now + 1);
                if model.health.next.is_some_and(|next| next.0 <= now) {
                    model.call(now, outcome);
                }
            }
        }
        assert_eq!(rig.health(), model.health, "seed {seed}, tick {now}");
        rig.check();
    }
}

#[test]
fn a_job_behaves_as_the_model_does() {
    (0..200).for_each(play);
}
