//! The host's own inputs, routines' wakes, and what other threads and tools ask of the loop.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

use pulsewheel::pulse::Idle;
use pulsewheel::tape;

use super::*;

fn on_another_thread(work: impl FnOnce() + Send) {
    thread::scope(|scope| _ = scope.spawn(work));
}

#[test]
fn without_a_tape_an_input_is_just_read_and_a_check_costs_nothing() {
    assert_eq!(tape::input("seed", || 7), 7);
    assert_eq!(
        futures_lite::future::block_on(tape::input_async("seed", async { 7 })),
        7
    );
    tape::check("gold", || -> u64 { panic!("it is not called") });
}

#[test]
fn a_replay_never_reads_an_input_or_one_inside_it() {
    let reads = Arc::new(AtomicU64::new(0));
    let set_up = |server: &mut Server| {
        let reads = Arc::clone(&reads);
        each_pulse(server, "io", move |world, context| {
            let inner = || tape::input("inner", || reads.fetch_add(1, Relaxed));
            world.note(tape::input("outer", || {
                inner() + u64::from(context.has_time())
            }));
        });
    };
    let (tape, log) = record(set_up, pulses(2));
    assert_eq!(log, ["1@0", "2@1"]);
    assert_eq!((tape.log(set_up), reads.load(Relaxed)), (log, 2));
}

#[test]
fn an_input_that_panicked_panics_again() {
    let set_up = |server: &mut Server| {
        each_pulse(server, "io", |world, context| {
            let line = tape::input("line", || {
                context.now().0.checked_sub(1).expect("no socket")
            });
            world.note(line);
        });
    };
    let (tape, log) = record(set_up, pulses(2));
    assert_eq!(log, ["0@1"]);
    assert_eq!(tape.log(set_up), log);
}

#[test]
fn a_loop_that_runs_inside_another_keeps_off_its_tape() {
    let set_up = |server: &mut Server| {
        let mut inner = server_with(PulseConfig::default());
        each_pulse(&mut inner, "io", |world, _| {
            world.note(tape::input("line", || 1))
        });
        each_pulse(server, "dungeon", move |_, _| inner.pulse());
    };
    record(set_up, pulses(3))
        .0
        .log(|it| each_pulse(it, "dungeon", |_, _| {}));
}

fn listening(signal: &Signal<u64>, is_input: bool) -> impl Fn(&mut Server) {
    move |server| {
        let signal = signal.clone();
        let listen = move |cx: Cx<World>| async move {
            loop {
                let price = match is_input {
                    true => tape::input_async("price", signal.wait()).await,
                    false => signal.wait().await,
                };
                cx.with(|world| world.note(price));
            }
        };
        (server.parts().0.scheduler.spawn(Ticks(0), "trader", listen)).unwrap();
    }
}

fn emitting_after_two(signal: &Signal<u64>) -> impl Fn(&mut Server) {
    move |server| {
        pulses(2)(server);
        on_another_thread(|| _ = signal.emit(40));
        pulses(2)(server);
    }
}

#[test]
fn a_routine_is_woken_on_the_recorded_tick_with_the_recorded_value() {
    let signal = Signal::new();
    let (tape, log) = record(listening(&signal, true), emitting_after_two(&signal));
    assert_eq!(log, ["40@2"]);
    assert_eq!(tape.log(listening(&Signal::new(), true)), log);
}

#[test]
fn a_wake_that_is_no_input_ends_the_recording_and_names_the_routine() {
    let signal = Signal::new();
    let (tape, log) = record(listening(&signal, false), emitting_after_two(&signal));
    assert_eq!(log, ["40@2"]);
    let (reason, _) = reason_for_ending(&tape, listening(&Signal::new(), false));
    assert!(
        reason.starts_with("the routine \"trader\" was woken from outside the tape"),
        "{reason}"
    );
}

#[test]
fn so_does_a_foreign_waker() {
    let wakers = Arc::new(Mutex::new(Vec::new()));
    let set_up = |server: &mut Server| {
        let wakers = Arc::clone(&wakers);
        let wait = std::future::poll_fn(move |context| {
            wakers.lock().unwrap().push(context.waker().clone());
            std::task::Poll::Pending
        });
        (server.parts().0.scheduler)
            .spawn(Ticks(0), "query", |_: Cx<World>| wait)
            .unwrap();
    };
    let (tape, _) = record(set_up, |server| {
        server.pulse();
        on_another_thread(|| wakers.lock().unwrap()[0].wake_by_ref());
        server.pulse();
    });
    assert!(
        reason_for_ending(&tape, set_up)
            .0
            .starts_with("the routine \"query\"")
    );
}

#[test]
fn an_awaited_input_outlives_the_recording() {
    let signal = Signal::new();
    let (_, log) = record(listening(&signal, true), |server| {
        server.pulse();
        server.parts().1.stop_recording();
        emitting_after_two(&signal)(server);
    });
    assert_eq!(log, ["40@3"]);
}

#[test]
fn another_threads_snapshot_is_left_out_and_its_reload_needs_a_stand_in() {
    let reload = |world: &mut World, _: &mut Context<World>| world.note("reload");
    let (tape, log) = record(
        |_| {},
        |server| {
            let remote = server.context().remote();
            remote
                .request_snapshot(|_, context| _ = context.has_time())
                .unwrap();
            pulses(2)(server);
            remote.request_reload(reload).unwrap();
            pulses(2)(server);
        },
    );
    assert_eq!(log, ["reload@3"]);
    assert_eq!(
        tape.log(|it| it.context().remote().request_reload(reload).unwrap()),
        log
    );
    let message = tape.divergence(|_| {});
    assert!(
        message.contains("tick 2: the game lacks a reload that another thread"),
        "{message}"
    );
}

#[test]
fn a_reload_that_the_game_asks_for_through_a_remote_needs_none() {
    let set_up = |server: &mut Server| {
        let remote = server.context().remote();
        each_pulse(server, "asking", move |_, _| {
            remote
                .request_reload(|world, _| world.note("reload"))
                .unwrap();
        });
    };
    let (tape, log) = record(set_up, pulses(2));
    assert_eq!((tape.log(set_up), log.len()), (log, 2));
}

#[test]
fn a_job_that_a_tool_switches_is_switched_with_or_without_the_tool() {
    let job = |server: &mut Server| {
        let (world, context) = server.parts();
        let census = |world: &mut World, _: &mut Context<World>| {
            world.note("census");
            Outcome::Done
        };
        (context.add_job(world, Job::new("census", Every::rate(Ticks(2))), census)).unwrap();
    };
    let with_tool = |server: &mut Server| {
        job(server);
        server
            .parts()
            .1
            .add_idle(Idle::new("console"), |world, context| {
                if let tick @ (3 | 8) = context.now().0 {
                    context.set_job_enabled(world, "census", tick == 8).unwrap();
                }
            });
    };
    let (tape, log) = record(with_tool, pulses(12));
    assert_eq!(log, ["census@2", "census@10"]);
    assert_eq!([tape.log(job), tape.log(with_tool)], [log.clone(), log]);
}

#[test]
fn an_option_of_nothing_keeps_its_meaning() {
    let set_up = |server: &mut Server| {
        each_pulse(server, "io", |world, _| {
            let sent = [Some(()), None].map(|it| tape::input("sent", || it));
            let nested = [Some(Some(())), Some(None), None].map(|it| tape::input("nested", || it));
            let json = tape::input("json", || serde_json::Value::Null);
            world.note(format!("{sent:?} {nested:?} {json}"));
        });
    };
    let (tape, log) = record(set_up, pulses(1));
    assert_eq!(
        log,
        ["[Some(()), None] [Some(Some(())), Some(None), None] null@0"]
    );
    assert_eq!(tape.log(set_up), log);
}

#[test]
fn a_task_may_block_on_an_awaited_input() {
    let set_up = |server: &mut Server| {
        each_pulse(server, "io", |world, _| {
            let answer = tape::input_async("answer", async {
                futures_lite::future::yield_now().await;
                fastrand::u64(..)
            });
            world.note(futures_lite::future::block_on(answer));
        });
    };
    let (tape, log) = record(set_up, pulses(2));
    assert_eq!(tape.log(set_up), log);
}
