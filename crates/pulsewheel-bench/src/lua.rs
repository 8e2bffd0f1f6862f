//! What sleeping scripts cost, and what the sandbox adds to a call.

use std::time::Duration;

use pulsewheel::{Config, Rate, Scheduler};
use pulsewheel_lua::mlua::{Function, Lua, Thread};
use pulsewheel_lua::{Limits, Scripts, Wake};

use crate::harness::Bound::AtMost;
use crate::harness::{Contender, Figure, Report, Scale, Tally, bytes_kept, cost_ratio};

const SOURCE: &str = "function doze(n) sleep(n) end function pace() while true do sleep(1) end end function nothing() end";
const FAR: u64 = 1_000_000_000;
const HOUR: Duration = Duration::from_secs(3_600);
const SOUND: &str = "the script is sound";

struct Game {
    scripts: Scripts<Scheduler<Wake>>,
    scheduler: Scheduler<Wake>,
}

impl Game {
    /// With `count` calls of `trigger` made, each for an owner of its own.
    fn new(trigger: &str, count: u64) -> Game {
        // All of the recommended limits are checked, but a tick has room for a whole round.
        let limits = Limits::for_rate(Rate::default())
            .tick_time(HOUR)
            .total_tick_time(HOUR);
        let scripts = Scripts::new(limits).expect("they are in range");
        let mut scheduler = Scheduler::with_config(Config::unbounded()).expect("it is in range");
        scripts
            .load(&mut scheduler, "mob", SOURCE.as_bytes())
            .expect(SOUND);
        for key in 0..count {
            let owner = scheduler.add_owner(key);
            scripts
                .fire(&mut scheduler, "mob", trigger, Some(owner), FAR)
                .expect(SOUND);
        }
        Game { scripts, scheduler }
    }

    fn tick(&mut self) -> u64 {
        self.scheduler
            .run_tick(|scheduler, fired| self.scripts.wake(scheduler, &fired.event).expect(SOUND))
            .ran
    }
}

pub(crate) fn run(scale: Scale) -> Report {
    let sleepers = scale.of(100_000);
    let mut report = Report::default();
    // Lua's own memory comes from the same allocator, so this counts both.
    let mut in_lua = 0;
    let all = bytes_kept(|| {
        let game = Game::new("doze", sleepers);
        in_lua = game.scripts.stats()[0].memory as u64;
        game
    });
    for (name, bytes) in [
        ("lua_sleeper_bytes", all),
        ("lua_sleeper_lua_bytes", in_lua),
        ("lua_sleeper_our_bytes", all - in_lua),
    ] {
        report.add(Figure::new(name, bytes as f64 / sleepers as f64, "B"));
    }

    let idle = [("none", 0), ("asleep", sleepers)].map(|(name, count)| {
        let mut game = Game::new("doze", count);
        Contender::new(name, move || {
            Tally::of((0..100_000).map(|_| 1 + game.tick()).sum())
        })
    });
    let idle = cost_ratio("lua_idle_tick", idle, |ratio| ratio.required(AtMost(2.0)));
    [report, idle, wakes(sleepers), triggers(sleepers)]
        .into_iter()
        .collect()
}

fn plain_function(name: &str) -> (Lua, Function) {
    let lua = Lua::new();
    lua.load(format!("sleep = coroutine.yield {SOURCE}"))
        .exec()
        .expect(SOUND);
    let function = lua.globals().get(name).expect(SOUND);
    (lua, function)
}

/// Against resuming bare coroutines from a list, with no timers or limits.
fn wakes(sleepers: u64) -> Report {
    let (lua, pace) = plain_function("pace");
    let threads = Vec::<Thread>::from_iter(
        (0..sleepers).map(|_| lua.create_thread(pace.clone()).expect(SOUND)),
    );
    let plain = Contender::new("plain", move || {
        let _alive = &lua;
        threads
            .iter()
            .for_each(|thread| thread.resume(()).expect(SOUND));
        Tally::of(sleepers)
    });
    let mut game = Game::new("pace", sleepers);
    game.tick();
    cost_ratio(
        "lua_wake",
        [
            plain,
            Contender::new("ours", move || Tally::of(game.tick())),
        ],
        |ratio| ratio.required(AtMost(8.0)).aim(AtMost(4.0)),
    )
}

/// Against a new bare coroutine for each call, which is what lets a trigger sleep.
fn triggers(calls: u64) -> Report {
    let (lua, nothing) = plain_function("nothing");
    let plain = Contender::new("plain", move || {
        (0..calls).for_each(|_| {
            lua.create_thread(nothing.clone())
                .and_then(|it| it.resume(()))
                .expect(SOUND)
        });
        Tally::of(calls)
    });
    let Game {
        scripts,
        mut scheduler,
    } = Game::new("nothing", 0);
    let ours = Contender::new("ours", move || {
        (0..calls).for_each(|_| {
            _ = scripts
                .fire(&mut scheduler, "mob", "nothing", None, ())
                .expect(SOUND)
        });
        Tally::of(calls)
    });
    cost_ratio("lua_trigger", [plain, ours], |ratio| ratio)
}
