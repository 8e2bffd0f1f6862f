//! The mobs workload through the C interface, against the Rust one: 75,000 timers of twenty kinds in
//! turn, with delays of 86 to 94. Both have an event of two words and call a handler for its kind.
//! Calls into the C interface go through function pointers, as from C, so none is inlined.

use std::array;
use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::hint::black_box;
use std::ptr::{null_mut, without_provenance_mut};
use std::time::Instant;

use pulsewheel::{Config, Event, Owner, Rate, Scheduler, Ticks, Timer};
use pulsewheel_c::pw_status::PW_OK;
use pulsewheel_c::*;

const TIMERS: u64 = 75_000;
const TICKS_IN_A_ROUND: u64 = 450;
const ROUNDS: usize = 21;
const RATE: u32 = 4;

#[rustfmt::skip]
const KINDS: [&CStr; 20] = [
    c"mob_think", c"mob_wander", c"mob_hunt", c"mob_flee", c"regen_hit", c"regen_mana", c"regen_move",
    c"poison", c"bleed", c"spell_wears_off", c"cast_completes", c"combat_round", c"door_closes",
    c"corpse_decays", c"torch_burns", c"trig_wait", c"shop_restocks", c"cooldown", c"hunger", c"track",
];

/// One copy of a function for each kind.
macro_rules! for_each_kind {
    ($function:ident) => {
        for_each_kind!($function: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19)
    };
    ($function:ident: $($kind:literal)+) => { [$($function::<$kind>),+] };
}

thread_local!(static NOW: Cell<u64> = const { Cell::new(0) });

/// The same for every contender, whatever order it runs in. The kind keeps the handlers apart.
fn delay(mob: u64, kind: usize) -> u64 {
    let seed = mob.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ NOW.get() ^ kind as u64;
    fastrand::Rng::with_seed(seed).u64(86..=94)
}

fn first_delay(mob: u64) -> u64 {
    1 + mob / KINDS.len() as u64 % 90
}

#[derive(Clone, Copy)]
struct Setup {
    name: &'static str,
    has_budget: bool,
    has_owners: bool,
}

/// Runs a tick, and returns how many timers ran.
type Contender = Box<dyn FnMut() -> u64>;

#[derive(Clone, Copy)]
struct Action {
    kind: usize,
    mob: u64,
}

impl Event for Action {}

fn handler<const KIND: usize>(mob: u64) -> u64 {
    delay(mob, KIND)
}

fn rust(setup: Setup) -> Contender {
    const HANDLERS: [fn(u64) -> u64; 20] = for_each_kind!(handler);
    let config = match setup.has_budget {
        true => Config::for_rate(Rate::new(RATE).unwrap()),
        false => Config::unbounded(),
    };
    let mut scheduler = Scheduler::with_config(config).unwrap();
    #[inline(always)]
    fn schedule(
        scheduler: &mut Scheduler<Action>,
        action: Action,
        delay: u64,
        owner: Option<Owner>,
    ) {
        let timer = Timer::after(Ticks(delay));
        match owner {
            Some(owner) => assert!(scheduler.schedule(timer.owner(owner), action).is_ok()),
            None => assert!(scheduler.schedule(timer, action).is_ok()),
        }
    }
    for mob in 0..TIMERS {
        let (kind, owner) = (
            mob as usize % KINDS.len(),
            setup.has_owners.then(|| scheduler.add_owner(mob)),
        );
        schedule(
            &mut scheduler,
            Action { kind, mob },
            first_delay(mob),
            owner,
        );
    }
    Box::new(move || {
        while let Some(fired) = scheduler.next_due() {
            let delay = HANDLERS[fired.event.kind](fired.event.mob);
            schedule(&mut scheduler, fired.event, delay, fired.owner);
        }
        scheduler.advance().ran
    })
}

type Callback = unsafe extern "C" fn(*mut pw_scheduler, *mut c_void) -> i64;

extern "C" fn returning<const KIND: usize>(_: *mut pw_scheduler, mob: *mut c_void) -> i64 {
    delay(mob.addr() as u64, KIND) as i64
}

extern "C" fn scheduling<const KIND: usize>(scheduler: *mut pw_scheduler, mob: *mut c_void) -> i64 {
    let delay = delay(mob.addr() as u64, KIND);
    schedule(
        scheduler,
        (KINDS[KIND], scheduling::<KIND>),
        mob,
        delay,
        pw_owner::default(),
    );
    0
}

extern "C" fn scheduling_owned<const KIND: usize>(
    scheduler: *mut pw_scheduler,
    mob: *mut c_void,
) -> i64 {
    let (delay, mut fired) = (
        delay(mob.addr() as u64, KIND),
        std::mem::MaybeUninit::uninit(),
    );
    let current: unsafe extern "C" fn(_, _) -> _ = black_box(pw_current as _);
    // SAFETY: the scheduler is never freed, and success fills `fired`.
    let fired: pw_fired = unsafe {
        assert_eq!(current(scheduler, fired.as_mut_ptr()), PW_OK);
        fired.assume_init()
    };
    schedule(
        scheduler,
        (KINDS[KIND], scheduling_owned::<KIND>),
        mob,
        delay,
        fired.owner,
    );
    0
}

#[inline(always)]
fn schedule(
    scheduler: *mut pw_scheduler,
    (kind, callback): (&CStr, Callback),
    payload: *mut c_void,
    delay: u64,
    owner: pw_owner,
) {
    // It is cleared whole and then filled in, as a C compiler does it.
    // SAFETY: zero suits every field.
    let mut timer: pw_timer = unsafe { std::mem::zeroed() };
    black_box(&mut timer);
    (timer.kind, timer.callback, timer.payload) = (kind.as_ptr(), Some(callback), payload);
    (timer.delay, timer.owner) = (delay as i64, owner);
    let function: unsafe extern "C" fn(_, _, _) -> _ = black_box(pw_schedule as _);
    // SAFETY: the scheduler is never freed.
    let status = unsafe { function(scheduler, &raw const timer, null_mut::<pw_id>()) };
    assert_eq!(status, PW_OK);
}

fn through_c(setup: Setup, callbacks: [Callback; 20]) -> Contender {
    let (mut scheduler, mut report) = (null_mut(), pw_report::default());
    let no_limit = pw_setting {
        name: pw_setting_name::PW_TIME_BUDGET_US as u32,
        value: 0,
    };
    // SAFETY: both pointers are to locals.
    let status =
        unsafe { pw_new_with(RATE, &no_limit, (!setup.has_budget).into(), &mut scheduler) };
    assert_eq!(status, PW_OK);
    for mob in 0..TIMERS {
        let (kind, mut owner) = (mob as usize % KINDS.len(), pw_owner::default());
        if setup.has_owners {
            // SAFETY: the scheduler is never freed.
            assert_eq!(unsafe { pw_add_owner(scheduler, mob, &mut owner) }, PW_OK);
        }
        let payload = without_provenance_mut(mob as usize);
        schedule(
            scheduler,
            (KINDS[kind], callbacks[kind]),
            payload,
            first_delay(mob),
            owner,
        );
    }
    Box::new(move || {
        // SAFETY: the scheduler is never freed.
        let status = unsafe { pw_tick(black_box(scheduler), &mut report) };
        assert_eq!(status, PW_OK);
        report.ran
    })
}

/// The median nanoseconds for a timer of each.
fn race<const N: usize>(mut contenders: [Contender; N]) -> [f64; N] {
    let mut costs: [Vec<f64>; N] = array::from_fn(|_| Vec::new());
    for round in 0..ROUNDS as u64 {
        let counts: [u64; N] = array::from_fn(|who| {
            let (start, ticks) = (
                Instant::now(),
                round * TICKS_IN_A_ROUND..(round + 1) * TICKS_IN_A_ROUND,
            );
            let ran: u64 = ticks.map(|now| (NOW.set(now), contenders[who]()).1).sum();
            costs[who].push(start.elapsed().as_nanos() as f64 / ran as f64);
            ran
        });
        assert_eq!(counts, [counts[0]; N], "they did different work");
    }
    costs.map(|mut costs| {
        costs.sort_by(f64::total_cmp);
        costs[ROUNDS / 2]
    })
}

fn main() {
    let setups = [
        Setup {
            name: "as pw_new sets it up",
            has_budget: true,
            has_owners: false,
        },
        Setup {
            name: "with an owner for each",
            has_budget: true,
            has_owners: true,
        },
        Setup {
            name: "with no time budget",
            has_budget: false,
            has_owners: false,
        },
    ];
    for setup in setups {
        let [rust, by_return, by_schedule] = race([
            rust(setup),
            through_c(setup, for_each_kind!(returning)),
            through_c(
                setup,
                if setup.has_owners {
                    for_each_kind!(scheduling_owned)
                } else {
                    for_each_kind!(scheduling)
                },
            ),
        ]);
        println!("{}\n  {:24} {rust:5.1} ns", setup.name, "Rust");
        for (name, cost, most) in [
            ("C, returning a delay", by_return, 1.3),
            ("C, calling pw_schedule", by_schedule, 2.0),
        ] {
            let ratio = cost / rust;
            let verdict = if ratio <= most { "within" } else { "MISSED" };
            println!("  {name:24} {cost:5.1} ns  {ratio:.2}x  {verdict} {most}x");
        }
    }
}
