//! Random calls, also from callbacks and destructors, against a plain record of each payload's life.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

use pulsewheel_c::pw_status::*;
use pulsewheel_c::*;

#[derive(Clone, Copy, Default)]
struct Life {
    id: pw_id,
    is_running: bool,
    is_destroyed: bool,
}

struct Game {
    scheduler: *mut pw_scheduler,
    dice: fastrand::Rng,
    /// A payload is an index into these.
    lives: Vec<Life>,
    faults: Vec<&'static str>,
}

thread_local!(static GAME: RefCell<Game> = RefCell::new(Game { scheduler: null_mut(), dice: fastrand::Rng::new(), lives: Vec::new(), faults: Vec::new() }));

fn roll(sides: u64) -> u64 {
    GAME.with_borrow_mut(|game| game.dice.u64(..sides))
}

/// A panic cannot leave a callback, so faults are noted for later.
fn change(payload: *mut c_void, change: impl FnOnce(&mut Life) -> Option<&'static str>) {
    GAME.with_borrow_mut(|game| game.faults.extend(change(&mut game.lives[payload.addr()])));
}

extern "C" fn callback(_: *mut pw_scheduler, payload: *mut c_void) -> i64 {
    change(payload, |life| {
        life.is_running = true;
        life.is_destroyed
            .then_some("a callback ran after its destructor")
    });
    (0..roll(4)).for_each(|_| act(Some(payload.addr())));
    GAME.with_borrow_mut(|game| game.lives[payload.addr()].is_running = false);
    roll(5) as i64 - 2
}

extern "C" fn destructor(payload: *mut c_void, _: bool) {
    change(payload, |life| {
        let was_destroyed = std::mem::replace(&mut life.is_destroyed, true);
        (was_destroyed || life.is_running)
            .then_some("a destructor ran twice, or during its callback")
    });
    if roll(4) == 0 {
        act(None);
    }
}

fn act(running: Option<usize>) {
    let (scheduler, count) = GAME.with_borrow(|game| (game.scheduler, game.lives.len()));
    let victim = running
        .filter(|_| roll(2) == 0)
        .unwrap_or(count.saturating_sub(roll(12) as usize));
    let id = GAME.with_borrow(|game| game.lives.get(victim).copied().unwrap_or_default().id);
    let ([mut owner, mut other], delay) = ([pw_owner::default(); 2], roll(4) as i64);
    // SAFETY: the scheduler is live, and every pointer is to a local.
    _ = unsafe {
        _ = pw_add_owner(scheduler, roll(4), &mut owner);
        _ = pw_add_owner(scheduler, roll(4), &mut other);
        if roll(3) == 0 {
            _ = pw_add_child(scheduler, owner, roll(2), &mut owner);
        }
        match roll(20) {
            16 => pw_set_parent(scheduler, owner, other),
            17 => pw_set_time_scale(scheduler, owner, 500 + 500 * roll(3) as u32),
            18 => pw_elapse(scheduler, owner, delay),
            0 | 1 => pw_cancel(scheduler, id),
            2 => pw_reschedule_after(scheduler, id, delay),
            3 => pw_pause(scheduler, id),
            4 | 5 => pw_resume(scheduler, id),
            6 => pw_remove_owner(scheduler, owner),
            7 => pw_cancel_owned(scheduler, owner, null()),
            8 => pw_delay_owner(scheduler, owner, delay),
            choice => {
                let timer = pw_timer {
                    kind: c"random".as_ptr(),
                    callback: Some(callback),
                    payload: std::ptr::without_provenance_mut(count),
                    destructor: Some(destructor),
                    delay,
                    owner,
                    key: if choice == 11 { 0 } else { roll(4) },
                    tie: if choice == 19 {
                        other
                    } else {
                        pw_owner::default()
                    },
                    flags: if choice == 19 {
                        (pw_flag::PW_PAUSING as u32) << roll(2)
                    } else {
                        0
                    },
                    every: (choice == 10).into(),
                    times: if choice == 10 { 3 } else { 0 },
                    ..pw_timer::default()
                };
                GAME.with_borrow_mut(|game| game.lives.push(Life::default()));
                let mut new = pw_id::default();
                let status = if choice == 9 {
                    pw_replace(scheduler, id, &timer, &mut new)
                } else {
                    pw_schedule(scheduler, &timer, &mut new)
                };
                change(timer.payload, |life| {
                    life.id = new;
                    // A refused payload is still the caller's, so no destructor may have had it.
                    (status != PW_OK && std::mem::replace(&mut life.is_destroyed, true))
                        .then_some("a refused payload was destroyed")
                });
                status
            }
        }
    };
}

#[test]
fn every_payload_is_destroyed_once_when_its_timer_is_over() {
    for seed in 0..200 {
        let (mut scheduler, mut pending) = (null_mut(), 0);
        let living =
            || GAME.with_borrow(|game| game.lives.iter().filter(|life| !life.is_destroyed).count());
        // SAFETY: the scheduler is live until it is freed, last of all.
        unsafe {
            assert_eq!(pw_new(4, &mut scheduler), PW_OK);
            GAME.set(Game {
                scheduler,
                dice: fastrand::Rng::with_seed(seed),
                lives: Vec::new(),
                faults: Vec::new(),
            });
            for _ in 0..100 {
                (0..3).for_each(|_| act(None));
                assert_eq!(
                    [
                        pw_tick(scheduler, null_mut()),
                        pw_check_invariants(scheduler),
                        pw_len(scheduler, &mut pending)
                    ],
                    [PW_OK; 3]
                );
                assert_eq!(pending, living(), "seed {seed}");
            }
            assert_eq!(pw_free(scheduler), PW_OK);
        }
        assert_eq!(
            (living(), GAME.with_borrow(|game| game.faults.clone())),
            (0, Vec::new()),
            "seed {seed}"
        );
    }
}
