use crate::*;

/// Saving and sockets that use all they are given, and log how many milliseconds that was.
fn with_greedy_idle_work(pulse_cost: u64) -> PulseLoop<World> {
    let mut server = server();
    let context = server.parts().1;
    context
        .add_task(Task::each_pulse("work"), move |world, _| {
            world.spend(pulse_cost)
        })
        .unwrap();
    for idle in [Idle::saving(), Idle::sockets()] {
        context.add_idle(idle, |world, context| {
            let mut spent = 0;
            while context.has_time() {
                world.spend(1);
                spent += 1;
            }
            world.log.push(spent.to_string());
        });
    }
    server
}

#[test]
fn saving_stops_40_ms_early_and_sockets_at_the_deadline() {
    assert_eq!(paced(&mut with_greedy_idle_work(10), 2), "200 40 200 40");
}

#[test]
fn an_overrun_starves_neither() {
    assert_eq!(paced(&mut with_greedy_idle_work(300), 2), "2 1 2 1");
}

#[test]
fn a_frozen_loop_serves_sockets_and_reloads_but_time_stands_still() {
    let mut server = with_greedy_idle_work(10);
    let (control, remote) = (server.context().control(), server.context().remote());
    control.freeze();
    std::thread::spawn(move || remote.request_reload(noting("reload")).unwrap())
        .join()
        .unwrap();
    assert_eq!(paced(&mut server, 2), "reload@0 210 40 210 40");

    control.step(1);
    paced(&mut server, 5);
    assert_eq!(server.context().now(), Tick(1));
}

#[test]
fn a_stop_still_takes_the_snapshot_that_was_asked_for() {
    let mut server = server();
    server
        .context()
        .remote()
        .request_snapshot(noting("saved"))
        .unwrap();
    server.context().control().stop();
    server.run();
    assert_eq!(take_log(&mut server), "saved@0");
}

#[test]
fn a_remote_is_told_when_the_loop_is_busy_or_gone() {
    let server = server();
    let remote = server.context().remote();
    (0..256).for_each(|_| remote.request_reload(|_, _| {}).unwrap());
    assert_eq!(remote.request_reload(|_, _| {}), Err(Error::Full));
    drop(server);
    assert_eq!(remote.request_snapshot(|_, _| {}), Err(Error::Closed));
}

#[test]
fn the_time_of_skipped_pulses_goes_to_idle_work_and_not_to_sleep() {
    let config = PulseConfig::default().overrun(pulsewheel::pulse::pacing::Overrun::Skip);
    let mut server = server_with(config);
    let context = server.parts().1;
    context
        .add_task(Task::each_pulse("slow"), |world, _| world.spend(260))
        .unwrap();
    context.add_idle(Idle::sockets(), |world, context| {
        world.clock.advance(context.time_left())
    });
    for _ in 0..10 {
        assert_eq!(server.poll(), Some(Duration::ZERO));
    }
    assert_eq!(server.context().now(), Tick(5));
}

#[test]
fn a_slowed_loop_still_does_idle_work_at_its_usual_pace() {
    let mut server = server();
    let context = server.parts().1;
    context.control().set_speed("0.01".parse().unwrap());
    context.add_idle(Idle::sockets(), noting("sockets"));
    for _ in 0..3 {
        assert_eq!(server.poll(), Some(ms(250)));
        server.world().clock.advance(ms(250));
    }
    assert_eq!(take_log(&mut server), "sockets@1 sockets@1 sockets@1");
}
