//! Making a loop, and running its pulses when the pacer says so.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::allowance::Allowance;
use super::pacing::{Beat, Pace};
use super::phases::Labels;
use super::{Context, PulseConfig, TaskId};
use crate::deck::{self, Question, Step};
use crate::limiter::Limiter;
use crate::time::nanos;
use crate::{Clock, ConfigError, Fired, Host, Scheduler, SystemClock, Tick};

/// A reload may ask for a snapshot as the loop stops, but requests must not keep it from stopping.
const LAST_ROUNDS: usize = 8;

pub(super) type Handler<H> =
    Box<dyn FnMut(&mut H, Fired<<H as Host>::Event>, &mut Context<H>) + Send>;

/// A server's main loop. It owns the world, and one pulse is one tick of the world's scheduler.
///
/// 1. The mailbox is applied.
/// 2. Tasks run by [`Priority`](super::Priority), with the scheduler's pass, the sweeps and
///    maintenance among them.
/// 3. The scheduler advances.
/// 4. Reloads run, and then snapshots.
/// 5. Idle work has the time that is left.
///
/// A panic in any of these is logged and counted, and the pulse goes on. Rust's hook prints it too,
/// unless you call [`silence_caught_panics`](crate::silence_caught_panics).
pub struct PulseLoop<H: Host> {
    pub(super) world: H,
    pub(super) context: Context<H>,
    pub(super) handler: Handler<H>,
    pub(super) labels: Labels,
    pub(super) last_tick: Option<Tick>,
    /// The idle work of this pulse, which may add or remove more.
    pub(super) idle_order: Vec<TaskId>,
    pub(super) maintenance_time: Allowance,
    pub(super) stall_warnings: Limiter,
    drop_warnings: Limiter,
}

impl<H: Host + 'static> PulseLoop<H> {
    /// `world` is given a scheduler with the right budgets to put in the world. `handler` gets each
    /// of its events that is not a job's.
    pub fn new(
        config: PulseConfig,
        world: impl FnOnce(Scheduler<H::Event>) -> H,
        handler: impl FnMut(&mut H, Fired<H::Event>, &mut Context<H>) + Send + 'static,
    ) -> Result<Self, ConfigError> {
        let scheduler = Scheduler::with_config(config.scheduler_config())?;
        Self::assemble(
            &config,
            Arc::new(SystemClock::new()),
            world(scheduler),
            Box::new(handler),
        )
    }

    /// [`new`](Self::new), with everything timed on `clock`. With a [`ManualClock`](crate::ManualClock),
    /// drive it by [`poll`](Self::poll) or [`pulse`](Self::pulse).
    pub fn with_clock(
        config: PulseConfig,
        clock: impl Clock + 'static,
        world: impl FnOnce(Scheduler<H::Event>) -> H,
        handler: impl FnMut(&mut H, Fired<H::Event>, &mut Context<H>) + Send + 'static,
    ) -> Result<Self, ConfigError> {
        let clock: Arc<dyn Clock> = Arc::new(clock);
        let scheduler = Scheduler::with_clock(config.scheduler_config(), Arc::clone(&clock))?;
        Self::assemble(&config, clock, world(scheduler), Box::new(handler))
    }

    fn assemble(
        config: &PulseConfig,
        clock: Arc<dyn Clock>,
        mut world: H,
        handler: Handler<H>,
    ) -> Result<Self, ConfigError> {
        let mut context = Context::new(config, clock)?;
        context.tick = world.scheduler().now();
        if let Some(rate) = world.scheduler().rate().filter(|&it| it != config.rate) {
            tracing::warn!(
                scheduler = rate.per_second(),
                pulses = config.rate.per_second(),
                "the world's scheduler has another rate than the loop, so its durations will be wrong"
            );
        }
        let labels = Labels::new(&mut context.profiler);
        Ok(PulseLoop {
            world,
            context,
            handler,
            labels,
            last_tick: None,
            idle_order: Vec::new(),
            maintenance_time: Allowance::new(config.maintenance_budget()),
            stall_warnings: Limiter::default(),
            drop_warnings: Limiter::default(),
        })
    }

    /// The world and the context, as a task gets them. Use it to set things up.
    pub fn parts(&mut self) -> (&mut H, &mut Context<H>) {
        (&mut self.world, &mut self.context)
    }

    /// The world.
    pub fn world(&self) -> &H {
        &self.world
    }

    /// The context, for its reports.
    pub fn context(&self) -> &Context<H> {
        &self.context
    }

    /// Ends the loop, and gives the world back.
    pub fn into_world(self) -> H {
        self.world
    }

    /// Runs pulses on this thread, sleeping between them, until it is
    /// [stopped](super::pacing::Control::stop).
    pub fn run(&mut self) {
        while let Some(wait) = self.poll() {
            self.context.pacer.sleep(wait);
        }
    }

    /// Runs a pulse if one is due, and returns how long to wait before the next call, or `None` once
    /// stopped. It is for hosts that do their own waiting, such as async ones.
    ///
    /// A call that runs no pulse still runs reloads, snapshots and idle work, so sockets are served
    /// while the loop is frozen, slowed or skipping pulses.
    ///
    /// On stopping, it closes the mailbox and applies what is in it, and then runs the reloads and
    /// snapshots that are waiting.
    pub fn poll(&mut self) -> Option<Duration> {
        let now = self.context.clock.now();
        let next = match self.context.pacer.poll(now) {
            Pace::Run(beat) => {
                self.report_dropped(&beat, now);
                let next = self.next_poll(now, beat.deadline);
                self.run_pulse(now, &beat, next);
                next
            }
            Pace::WaitUntil(time) => self.wait(now, time),
            Pace::Frozen => self.wait(now, Duration::MAX),
            Pace::Stopped => {
                self.finish();
                return None;
            }
        };
        Some(next.saturating_sub(self.context.clock.now()))
    }

    /// Runs one whole pulse now, whatever the pacer would say. Idle work gets only its minimum. It is
    /// for tests, and for hosts that have a beat of their own.
    pub fn pulse(&mut self) {
        self.pulse_now();
    }

    /// Returns how long its work took.
    pub(super) fn pulse_now(&mut self) -> Duration {
        let (now, period) = (self.context.clock.now(), self.context.rate().period());
        let beat = Beat {
            deadline: now + period,
            period,
            late: Duration::ZERO,
            dropped: 0,
        };
        self.run_pulse(now, &beat, now)
    }

    /// Cuts a long wait into ordinary periods, so that requests and controls are soon seen.
    fn next_poll(&self, now: Duration, next_pulse: Duration) -> Duration {
        let period = self.context.rate().period();
        match next_pulse < now + period * 2 {
            true => next_pulse,
            false => now + period,
        }
    }

    pub(super) fn wait(&mut self, now: Duration, next_pulse: Duration) -> Duration {
        let until = self.next_poll(now, next_pulse);
        self.context.deadline = until;
        self.step(Step::Wait, |this| {
            this.run_between();
            this.context.profiler.allow_idle(until - now);
            this.run_idle(until);
        });
        self.obey_order();
        until
    }

    pub(super) fn finish(&mut self) {
        self.step(Step::Finish, |this| {
            let mailbox = &mut this.context.mailbox;
            mailbox.close();
            while deck::decide(Question::MailboxHasMore, || !mailbox.is_empty()) {
                mailbox.apply(this.world.scheduler());
            }
            this.context.settle(&mut this.world, this.labels.mailbox);
            this.context.between.close();
            (0..LAST_ROUNDS).for_each(|_| this.run_between());
        });
        self.context.taping.end_and_wait();
    }

    fn report_dropped(&mut self, beat: &Beat, now: Duration) {
        if beat.dropped > 0
            && let Some(suppressed) = self.drop_warnings.admit(nanos(now))
        {
            let (tick, dropped) = (self.context.tick.0, beat.dropped);
            tracing::warn!(target: "pulsewheel::pulse", tick, dropped, suppressed, "pulses dropped");
        }
    }
}

impl<H: Host> fmt::Debug for PulseLoop<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PulseLoop")
            .field("context", &self.context)
            .finish_non_exhaustive()
    }
}
