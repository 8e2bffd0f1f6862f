//! A small game at 20 pulses a second, which can be made to have a slow pulse.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::JoinHandle;

use pulsewheel::jobs::{Job, Outcome};
use pulsewheel::pulse::pacing::Control;
use pulsewheel::pulse::profiler::ProfilerConfig;
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::pulse::{Context, Idle, Priority, PulseConfig, PulseLoop, Remote, Task};
use pulsewheel::{
    Cadence, Callback, Clock, Every, Host, Rate, Scheduler, SystemClock, Ticks, TimeScale, Timer,
};

use crate::*;

/// The name of a kind of event, and the start of a job's.
pub(crate) const MARKUP: &str = "<img src=x onerror=\"document.body.id='hacked'\">";

/// An owner's key and a child's name, which a JavaScript number would round.
pub(crate) const BOSS: u64 = u64::MAX - 1;
pub(crate) const PHASE: u64 = (1 << 53) + 1;

/// Real time, plus whatever the game pretends to have spent.
#[derive(Clone)]
struct JumpyClock(Arc<(SystemClock, AtomicU64)>);

impl Clock for JumpyClock {
    fn now(&self) -> Duration {
        self.0.0.now() + Duration::from_secs(self.0.1.load(Ordering::Relaxed))
    }
}

pub(crate) struct World {
    pub(crate) scheduler: Scheduler<Callback<World>>,
    clock: JumpyClock,
}

impl World {
    /// So long that no stall of a busy machine is mistaken for it.
    fn spend_a_minute(&self) {
        self.clock.0.1.fetch_add(60, Ordering::Relaxed);
    }
}

impl Host for World {
    type Event = Callback<World>;

    fn scheduler(&mut self) -> &mut Scheduler<Callback<World>> {
        &mut self.scheduler
    }
}

pub(crate) struct Game {
    client: Client,
    pub(crate) url: String,
    pub(crate) remote: Remote<World>,
    control: Control,
    thread: Option<JoinHandle<()>>,
}

impl Game {
    /// It has 120 far timers of kind `decay`, three for each of the owners 1,000 to 1,039.
    pub(crate) fn start(config: ConsoleConfig) -> Game {
        Game::with_profiler(config, ProfilerConfig::default())
    }

    pub(crate) fn with_profiler(config: ConsoleConfig, profiler: ProfilerConfig) -> Game {
        let clock = JumpyClock(Arc::new((SystemClock::new(), AtomicU64::new(0))));
        let pulses = PulseConfig::default()
            .rate(Rate::new(20).unwrap())
            .profiler(profiler);
        let world = |scheduler| World {
            scheduler,
            clock: clock.clone(),
        };
        let handler = |world: &mut World, fired, _: &mut _| Callback::run(world, fired);
        let mut server = PulseLoop::with_clock(pulses, clock.clone(), world, handler).unwrap();

        let (world, context) = server.parts();
        let (each_tick, idle) = (Every::rate(Ticks(1)), |kind| Callback::new(kind, |_, _| {}));
        world
            .scheduler
            .repeat(Ticks(0), each_tick, idle(MARKUP))
            .unwrap();
        for timer in 0..120 {
            let owner = world.scheduler.add_owner(1_000 + timer / 3);
            let timer = Timer::after(Ticks(1_000_000)).owner(owner).key(timer);
            world.scheduler.schedule(timer, idle("decay")).unwrap();
        }
        let job = Job::new(&format!("{MARKUP}\\\n"), each_tick);
        context
            .jobs_mut()
            .register(world, job, |_| Outcome::Done)
            .unwrap();
        context
            .add_sweep(Sweep::new("combat", Cadence::pulses(3)), |_, _| {})
            .unwrap();

        let console = Console::start(config).unwrap();
        let (client, url) = (Client::of(&console), console.url());
        console.attach(context);
        let (remote, control) = (context.remote(), context.control());
        let thread = Some(std::thread::spawn(move || server.run()));
        Game {
            client,
            url,
            remote,
            control,
            thread,
        }
    }

    /// Adds the owner `BOSS`, with five far timers in its tree, and waits until they are counted.
    pub(crate) fn add_boss(&self) {
        let add = |world: &mut World, _: &mut _| {
            let scheduler = &mut world.scheduler;
            let [boss, minion] = [BOSS, 77].map(|key| scheduler.add_owner(key));
            scheduler.set_parent(minion, Some(boss)).unwrap();
            let phase = scheduler.add_child(boss, PHASE).unwrap();
            let abilities = scheduler.add_child(phase, 2).unwrap();
            for (owner, percent) in [(phase, 150), (abilities, 75)] {
                let scale = TimeScale::percent(percent);
                scheduler.set_time_scale(owner, scale).unwrap();
            }
            let far = |owner| Timer::after(Ticks(900_000)).owner(owner);
            for (kind, timer) in [
                ("cast", far(boss).holding(abilities)),
                ("stun", far(boss).pausing(minion)),
                ("cleave", far(abilities)),
                ("roar", far(abilities)),
                ("bite", far(minion)),
            ] {
                let event = Callback::new(kind, |_, _| {});
                scheduler.schedule(timer, event).unwrap();
            }
        };
        self.remote.request_reload(add).unwrap();
        eventually(|| (self.status("pending") == 127).then_some(()));
    }

    /// A routine that waits for ever.
    pub(crate) fn add_sentry(&self) {
        let add = |world: &mut World, _: &mut _| {
            let watch = |_: pulsewheel::routine::Cx<World>| std::future::pending();
            world.scheduler.spawn(Ticks(0), "sentry", watch).unwrap();
        };
        self.remote.request_reload(add).unwrap();
        let listed = || self.json("/page/timers?kind=sentry");
        eventually(|| (listed()["timers"][0]["waiting"] == true).then_some(()));
    }

    pub(crate) fn slow_task(&self, name: &'static str, priority: Priority) {
        let add = move |_: &mut World, context: &mut Context<World>| {
            let task = Task::once(name).priority(priority);
            context
                .add_task(task, |world, _| world.spend_a_minute())
                .unwrap();
        };
        self.remote.request_reload(add).unwrap();
    }

    pub(crate) fn slow_idle(&self, name: &'static str) {
        let add = move |_: &mut World, context: &mut Context<World>| {
            context.add_idle(Idle::new(name), |world, context| {
                world.spend_a_minute();
                context.remove(context.task_id().unwrap());
            });
        };
        // From a task, so that it falls in a pulse and not in a wait between two.
        let task = move |_: &mut World, context: &mut Context<World>| {
            context.add_task(Task::once("set-up"), add).unwrap();
        };
        self.remote.request_reload(task).unwrap();
    }

    /// The summary of the pulse that one of the `slow_` calls made.
    pub(crate) fn minute_long_pulse(&self) -> Value {
        let is_it = |pulse: &&Value| pulse["time_ms"].as_f64() >= Some(60_000.0);
        eventually(|| {
            self.json("/page/live")["slow"]
                .as_array()?
                .iter()
                .find(is_it)
                .cloned()
        })
    }

    pub(crate) fn slow_event(&self, kind: &'static str) {
        let event = Callback::new(kind, |world: &mut World, _| world.spend_a_minute());
        let arm = |world: &mut World, _: &mut _| _ = world.scheduler.schedule(Ticks(0), event);
        self.remote.request_reload(arm).unwrap();
    }
}

impl Deref for Game {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        self.control.stop();
        self.thread.take().map(JoinHandle::join);
    }
}
