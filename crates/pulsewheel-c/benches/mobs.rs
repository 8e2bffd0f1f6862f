//! The mobs workload through the C interface, against the Rust one: 75,000 timers with delays of 86
//! to 94, and limits off. Calls go through function pointers, as from C, so none is inlined.

use std::cell::Cell;
use std::ffi::c_void;
use std::hint::black_box;
use std::ptr::{null_mut, without_provenance_mut};
use std::time::Instant;

use pulsewheel::{Config, Scheduler, Ticks};
use pulsewheel_c::pw_status::PW_OK;
use pulsewheel_c::*;

const TIMERS: u64 = 75_000;
const TICKS_IN_A_ROUND: u64 = 900;
const ROUNDS: usize = 9;

thread_local!(static NOW: Cell<u64> = const { Cell::new(0) });

/// The same for every contender, whatever order it runs in.
fn delay(mob: u64, tick: u64) -> u64 {
    fastrand::Rng::with_seed(mob.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ tick).u64(86..=94)
}

fn first_delay(mob: u64) -> u64 {
    1 + mob % 90
}

/// Runs a tick, and returns how many timers ran.
type Contender = Box<dyn FnMut() -> u64>;

fn rust() -> Contender {
    let mut scheduler = Scheduler::with_config(Config::unbounded()).unwrap();
    (0..TIMERS).for_each(|mob| _ = scheduler.schedule(Ticks(first_delay(mob)), mob).unwrap());
    Box::new(move || {
        while let Some(fired) = scheduler.next_due() {
            scheduler
                .schedule(Ticks(delay(fired.event, NOW.get())), fired.event)
                .unwrap();
        }
        scheduler.advance().ran
    })
}

extern "C" fn returning(_: *mut pw_scheduler, mob: *mut c_void) -> i64 {
    delay(mob.addr() as u64, NOW.get()) as i64
}

extern "C" fn scheduling(scheduler: *mut pw_scheduler, mob: *mut c_void) -> i64 {
    schedule(
        scheduler,
        Some(scheduling),
        mob,
        delay(mob.addr() as u64, NOW.get()),
    );
    0
}

fn schedule(scheduler: *mut pw_scheduler, callback: pw_callback, payload: *mut c_void, delay: u64) {
    let timer = pw_timer {
        kind: c"mob".as_ptr(),
        callback,
        payload,
        delay: delay as i64,
        ..pw_timer::default()
    };
    let function: unsafe extern "C" fn(_, _, _) -> _ = black_box(pw_schedule as _);
    // SAFETY: the scheduler is never freed.
    let status = unsafe { function(scheduler, &raw const timer, null_mut::<pw_id>()) };
    assert_eq!(status, PW_OK);
}

fn through_c(callback: pw_callback) -> Contender {
    let (mut scheduler, mut report) = (null_mut(), pw_report::default());
    let no_limit = pw_setting {
        name: pw_setting_name::PW_TIME_BUDGET_US as u32,
        value: 0,
    };
    // SAFETY: both pointers are to locals.
    let status = unsafe { pw_new_with(4, &no_limit, 1, &mut scheduler) };
    assert_eq!(status, PW_OK);
    (0..TIMERS).for_each(|mob| {
        schedule(
            scheduler,
            callback,
            without_provenance_mut(mob as usize),
            first_delay(mob),
        )
    });
    Box::new(move || {
        // SAFETY: the scheduler is never freed.
        let status = unsafe { pw_tick(black_box(scheduler), &mut report) };
        assert_eq!(status, PW_OK);
        report.ran
    })
}

fn main() {
    let mut contenders = [
        ("Rust", rust(), Vec::new()),
        (
            "C, returning a delay",
            through_c(Some(returning)),
            Vec::new(),
        ),
        (
            "C, calling pw_schedule",
            through_c(Some(scheduling)),
            Vec::new(),
        ),
    ];
    for round in 0..ROUNDS as u64 {
        let counts = contenders.each_mut().map(|(_, tick, costs)| {
            let (start, ticks) = (
                Instant::now(),
                round * TICKS_IN_A_ROUND..(round + 1) * TICKS_IN_A_ROUND,
            );
            let ran: u64 = ticks.map(|now| (NOW.set(now), tick()).1).sum();
            costs.push(start.elapsed().as_nanos() as f64 / ran as f64);
            ran
        });
        assert_eq!(counts, [counts[0]; 3], "they did different work");
    }
    let medians = contenders.map(|(name, _, mut costs)| {
        costs.sort_by(f64::total_cmp);
        (name, costs[ROUNDS / 2])
    });
    for (name, cost) in medians {
        let ratio = cost / medians[0].1;
        println!(
            "{name:24} {cost:5.1} ns  {ratio:.2}x  {}",
            if ratio <= 1.5 { "" } else { "MISSED 1.5x" }
        );
    }
}
