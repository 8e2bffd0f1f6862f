//! What a replay says when the game does something else than on the tape.

use pulsewheel::pulse::Idle;
use pulsewheel::tape;

use super::*;

fn arming(hits_on_tick_3: u64) -> impl Fn(&mut Server) {
    move |server| {
        each_pulse(server, "combat", move |world, context| {
            let hits = if context.now() == Tick(3) {
                hits_on_tick_3
            } else {
                1
            };
            (0..hits).for_each(|it| _ = world.scheduler.schedule(Ticks(9), Action::Hit(it)));
        })
    }
}

#[test]
fn a_task_that_arms_other_timers_is_named_with_its_tick() {
    let (tape, _) = record(arming(1), pulses(6));
    assert_eq!(
        tape.divergence(arming(2)),
        "the replay diverged on tick 3: the task \"combat\" ended with 2 armed or moved and 5 pending, \
         but on the tape the task \"combat\" ended with 1 armed or moved and 4 pending"
    );
    let silent = tape.divergence(arming(0));
    assert!(
        silent.contains("tick 3") && silent.contains("on the tape the task \"combat\""),
        "{silent}"
    );
}

#[test]
fn an_error_is_given_again_and_plays_no_more() {
    let (tape, _) = record(arming(1), pulses(6));
    let mut replay = tape.replay();
    let mut server = server_with(replay.configure(PulseConfig::default()));
    arming(2)(&mut server);
    for _ in 0..2 {
        let error = replay.run(&mut server).unwrap_err();
        assert!(matches!(error, Error::Diverged { tick: Tick(3), .. }));
        assert_eq!(server.context().now(), Tick(4));
    }
}

#[test]
fn other_events_are_placed_within_their_pass_and_named_by_kind() {
    let crowd = |late_one: u64| {
        move |server: &mut Server| {
            for it in 0..600 {
                let action = if it < 512 {
                    Action::Hit(it)
                } else {
                    Action::Heal(it)
                };
                let delay = Ticks(1 + u64::from(it == late_one));
                server.parts().0.scheduler.schedule(delay, action).unwrap();
            }
        }
    };
    let (tape, _) = record(crowd(550), pulses(3));
    assert_eq!(
        tape.divergence(crowd(560)),
        "the replay diverged on tick 1: the pass, in its events 513 to 599 of the kinds [\"heal\"], \
         ran other events than on the tape, or in another order"
    );
}

#[test]
fn a_check_shows_both_values() {
    let counting = |step: u64| {
        move |server: &mut Server| {
            each_pulse(server, "audit", move |_, context| {
                tape::check("gold", || ("realm", context.now().0 * step));
            })
        }
    };
    let (tape, _) = record(counting(10), pulses(3));
    tape.log(counting(10));
    assert_eq!(
        tape.divergence(counting(11)),
        "the replay diverged on tick 1: the task \"audit\" found [\"realm\", 11] for \"gold\", \
         but the tape has [\"realm\", 10]"
    );
}

#[test]
fn another_input_is_not_read_from_outside_or_from_the_tape() {
    let reading = |name| {
        move |it: &mut Server| {
            each_pulse(it, "io", move |world, _| {
                world.note(tape::input(name, || 1))
            })
        }
    };
    let (tape, _) = record(reading("lines"), pulses(2));
    let (outcome, server) = tape.play(reading("clock"));
    assert_eq!(
        outcome.unwrap_err().to_string(),
        "the replay diverged on tick 0: the task \"io\" asked for the input \"clock\", \
         but on the tape the task \"io\" asked for the input \"lines\""
    );
    assert_eq!(server.world().log, [""; 0]);
}

#[test]
fn an_input_of_another_type_is_named() {
    let (tape, _) = record(
        |it| each_pulse(it, "io", |_, _| _ = tape::input("n", || 1)),
        pulses(1),
    );
    let message =
        tape.divergence(|it| each_pulse(it, "io", |_, _| _ = tape::input("n", String::new)));
    assert!(
        message.contains("the task \"io\" cannot read the input \"n\" from the tape"),
        "{message}"
    );
}

#[test]
fn idle_work_that_is_missing_is_named() {
    let saving = |server: &mut Server| {
        server.parts().1.add_idle(Idle::saving(), |world, context| {
            while context.has_time() {
                world.clock.advance(ms(1));
            }
        });
    };
    let (tape, _) = record(saving, pulses(2));
    assert_eq!(
        tape.divergence(|_| {}),
        "the replay diverged on tick 0: the game did nothing more, \
         but on the tape the idle work \"saving\" called `has_time`"
    );
}

#[test]
fn work_that_only_looks_can_be_added_or_left_out() {
    let watching = |server: &mut Server| {
        arming(1)(server);
        (server.parts().1).add_idle(Idle::new("console"), |_, context| {
            _ = context.profiler().report()
        });
    };
    let (tape, log) = record(watching, pulses(20));
    assert_eq!(tape.log(arming(1)), log);
    let (tape, log) = record(arming(1), pulses(20));
    let debugging = |server: &mut Server| {
        watching(server);
        each_pulse(server, "debugging", |world, _| {
            tape::check("new", || world.log.len())
        });
    };
    assert_eq!(tape.log(debugging), log);
}

#[test]
fn a_change_made_between_two_pulses_is_blamed_on_the_host() {
    let (tape, _) = record(
        |_| {},
        |server| {
            server.pulse();
            _ = server
                .parts()
                .0
                .scheduler
                .schedule(Ticks(5), Action::Hit(0));
            server.pulse();
        },
    );
    let message = tape.divergence(|_| {});
    assert!(
        message.contains("on the tape the host's code between two pulses ended with 1 armed"),
        "{message}"
    );
}

#[test]
fn a_loop_that_starts_otherwise_is_refused_before_it_runs() {
    let (tape, _) = record(|_| {}, pulses(2));
    let refusal = |config: PulseConfig, set_up: fn(&mut Server)| {
        let mut server = server_with(config);
        set_up(&mut server);
        let message = tape.replay().run(&mut server).unwrap_err().to_string();
        assert_eq!(server.context().profiler().totals().pulses, 0);
        message
    };
    let config = || tape.replay().configure(PulseConfig::default());
    let arm = |it: &mut Server| _ = it.parts().0.scheduler.schedule(Ticks(1), Action::Hit(0));
    for (message, expected) in [
        (
            refusal(PulseConfig::default(), |_| {}),
            "`Replay::configure`",
        ),
        (refusal(config().seed(9), |_| {}), "another seed"),
        (
            refusal(config(), arm),
            "the number of \"hit\" timers starts at 1, but on the tape at 0",
        ),
        (
            refusal(config().rate(Rate::new(20).unwrap()), |_| {}),
            "the rate starts at 20",
        ),
    ] {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_name_cannot_steer_a_terminal() {
    let arm = |world: &mut World, _: &mut Context<World>| {
        _ = world.scheduler.schedule(Ticks(9), Action::Hit(0))
    };
    let (tape, _) = record(|it| each_pulse(it, "a\x1b[2J\nb", arm), pulses(1));
    assert!(!tape.divergence(|_| {}).contains(char::is_control));
}

#[test]
fn an_event_of_another_kind_is_found_when_it_runs() {
    let arming = |action: Action| {
        move |it: &mut Server| {
            let action = action.clone();
            each_pulse(it, "combat", move |world, _| {
                _ = world.scheduler.schedule(Ticks(2), action.clone())
            });
        }
    };
    let message = record(arming(Action::Heal(1)), pulses(4))
        .0
        .divergence(arming(Action::Hit(1)));
    assert!(
        message.contains("tick 2: the pass, in its events 1 to 1 of the kinds [\"hit\"]"),
        "{message}"
    );
}

#[test]
fn a_panic_on_one_side_only_is_a_divergence() {
    let task =
        |panics: bool| move |it: &mut Server| each_pulse(it, "pay", move |_, _| assert!(!panics));
    let routine = |panics: bool| {
        move |it: &mut Server| {
            let body = move |_: Cx<World>| async move { assert!(!panics) };
            it.parts().0.scheduler.spawn(Ticks(0), "pay", body).unwrap();
        }
    };
    let [calm, troubled] = [false, true].map(|panics| record(task(panics), pulses(1)).0);
    troubled.log(task(true));
    for (message, expected) in [
        (
            calm.divergence(task(true)),
            "0: the task \"pay\" panicked, but",
        ),
        (
            troubled.divergence(task(false)),
            "on the tape the task \"pay\" panicked",
        ),
        (
            record(routine(false), pulses(1))
                .0
                .divergence(routine(true)),
            "0: a routine panicked, but",
        ),
    ] {
        assert!(message.contains(expected), "{message}");
    }
}
