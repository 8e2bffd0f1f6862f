//! The ways to hold some dungeons on one thread.

use std::time::Duration;

use clap::ValueEnum;
use pulsewheel::pulse::{PulseConfig, PulseLoop};
use pulsewheel::{Config, Every, Host, Scheduler, Ticks, Timer};
use pulsewheel_console::{Console, ConsoleConfig};

use super::workload::{MOBS, RATE, Thoughts, first_delay, interval, mobs_of};
use crate::queues::{Heap, OURS, Queue};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Design {
    /// A loop for each dungeon.
    Loops,
    /// The same, each under its name in one console, which no client reads.
    Console,
    /// One loop for each thread, in which a dungeon is an owner above its mobs.
    Owners,
    /// A binary heap for each dungeon, with no owners, budgets or profiler.
    Heaps,
}

impl Design {
    pub(super) const ALL: [Design; 4] = [Self::Loops, Self::Console, Self::Owners, Self::Heaps];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Loops => OURS,
            Self::Console => "console",
            Self::Owners => "owners",
            Self::Heaps => "heaps",
        }
    }
}

pub(super) struct World {
    scheduler: Scheduler<Think>,
    pub(super) thoughts: Thoughts,
}

#[derive(Clone, Copy)]
pub(super) struct Think(u64);

impl pulsewheel::Event for Think {}

impl Host for World {
    type Event = Think;

    fn scheduler(&mut self) -> &mut Scheduler<Think> {
        &mut self.scheduler
    }
}

impl World {
    fn add_mobs(&mut self, dungeon: u64, is_one_of_many: bool) {
        let parent = is_one_of_many.then(|| self.scheduler.add_owner(!dungeon));
        for mob in mobs_of(dungeon) {
            let owner = self.scheduler.add_owner(mob);
            if parent.is_some() {
                (self.scheduler.set_parent(owner, parent)).expect("both are alive");
            }
            let timer = Timer::after(Ticks(first_delay(mob))).owner(owner);
            let every = Every::rate(Ticks(interval(mob)));
            (self.scheduler.repeat(timer, every, Think(mob))).expect("there is room");
        }
    }
}

pub(super) fn empty_loop() -> PulseLoop<World> {
    // The budget is checked as usual, but a busy machine must not make one design do less work.
    let budget = Config::for_rate(RATE).time_budget(Duration::from_secs(1));
    let world = |scheduler| World {
        scheduler,
        thoughts: Thoughts::default(),
    };
    PulseLoop::new(
        PulseConfig::default().rate(RATE).scheduler(budget),
        world,
        |world, fired, _| world.thoughts.note(fired.event.0, fired.due.0),
    )
    .expect("the settings are in range")
}

pub(super) struct Heaps {
    heaps: Vec<Heap>,
    tick: u64,
    pub(super) thoughts: Thoughts,
}

impl Heaps {
    fn new(dungeons: impl Iterator<Item = u64>) -> Heaps {
        let fill = |dungeon| {
            let mut heap = Heap::with_capacity(MOBS);
            mobs_of(dungeon).for_each(|mob| _ = heap.schedule(first_delay(mob), mob));
            heap
        };
        Heaps {
            heaps: dungeons.map(fill).collect(),
            tick: 0,
            thoughts: Thoughts::default(),
        }
    }

    pub(super) fn pulse(&mut self) {
        for heap in &mut self.heaps {
            let think = |mob| {
                self.thoughts.note(mob, self.tick);
                Some(interval(mob))
            };
            heap.tick_repeating(think, |_, _| {});
        }
        self.tick += 1;
    }
}

/// One thread's dungeons.
pub(super) enum Share {
    Loops(Vec<PulseLoop<World>>),
    Heaps(Heaps),
}

impl Share {
    /// Runs a pulse of every dungeon, this many times over, and returns the checksum so far.
    pub(super) fn play(&mut self, pulses: u64) -> u64 {
        match self {
            Share::Loops(loops) => {
                (0..pulses).for_each(|_| loops.iter_mut().for_each(PulseLoop::pulse));
                let checksums = loops.iter().map(|game| game.world().thoughts.checksum);
                checksums.fold(0, u64::wrapping_add)
            }
            Share::Heaps(heaps) => {
                (0..pulses).for_each(|_| heaps.pulse());
                heaps.thoughts.checksum
            }
        }
    }
}

/// All the dungeons, dealt out among some threads.
pub(super) struct Server {
    pub(super) shares: Vec<Share>,
    pub(super) console: Option<Console>,
}

impl Server {
    pub(super) fn new(design: Design) -> Server {
        let config = ConsoleConfig::default().address(([127, 0, 0, 1], 0));
        Server {
            shares: Vec::new(),
            console: (design == Design::Console)
                .then(|| Console::start(config).expect("a port is free")),
        }
    }

    pub(super) fn with_dungeons(design: Design, dungeons: u64, threads: usize) -> Server {
        let mut server = Server::new(design);
        server.fill(design, dungeons, threads);
        server
    }

    pub(super) fn fill(&mut self, design: Design, dungeons: u64, threads: usize) {
        for first in 0..threads as u64 {
            let own = (first..dungeons).step_by(threads);
            self.shares.push(match design {
                Design::Loops | Design::Console => {
                    Share::Loops(own.map(|dungeon| self.loop_for(dungeon)).collect())
                }
                Design::Owners => {
                    let mut game = empty_loop();
                    own.for_each(|dungeon| game.parts().0.add_mobs(dungeon, true));
                    Share::Loops(vec![game])
                }
                Design::Heaps => Share::Heaps(Heaps::new(own)),
            });
        }
    }

    fn loop_for(&self, dungeon: u64) -> PulseLoop<World> {
        let mut game = empty_loop();
        let (world, context) = game.parts();
        world.add_mobs(dungeon, false);
        if let Some(console) = &self.console {
            let attached = console.attach_named(format!("dungeon {dungeon}"), context);
            attached.expect("the console has room");
        }
        game
    }
}
