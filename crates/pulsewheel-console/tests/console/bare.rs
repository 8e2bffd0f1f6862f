use pulsewheel::jobs::{Job, JobRun, Jobs, Outcome};
use pulsewheel::{Config, Every, ManualClock, Scheduler, Ticks};

use crate::*;

#[test]
fn a_bare_schedulers_passes_are_its_pulses() {
    let clock = ManualClock::new();
    let mut scheduler = Scheduler::with_clock(Config::default(), clock.clone()).unwrap();
    let mut console = Console::start(any_port()).unwrap();
    for kind in ["earthquake", "aftershock"] {
        scheduler.schedule(Ticks(1), kind).unwrap();
    }
    for _ in 0..2 {
        scheduler.run_tick(|_, _| clock.advance(Duration::from_millis(300)));
        console.publish(&mut scheduler);
        console.publish(&mut scheduler);
    }

    let client = Client::of(&console);
    eventually(|| (client.status("pulse") == 2).then_some(()));
    assert_eq!(
        ["overflows", "pending", "backlog"].map(|it| client.status(it)),
        [1, 1, 1]
    );
    let pulse = client.json("/page/pulses/2");
    assert_eq!(
        pulse["causes"],
        json!([{ "category": "kind", "name": "earthquake", "time_ms": 300.0 }])
    );
    assert_eq!(client.order(json!({ "action": "freeze" })).0, 409);
}

#[test]
fn a_host_with_its_own_jobs_can_have_them_switched() {
    let (mut scheduler, mut jobs) = (Scheduler::<JobRun>::new(), Jobs::new());
    let job = Job::new("save", Every::rate(Ticks(5)));
    jobs.register(&mut scheduler, job, |_| Outcome::Done)
        .unwrap();
    let mut console = Console::start(any_port().analytics(false)).unwrap();
    let client = Client::of(&console);
    let order = std::thread::spawn(move || {
        client.order(json!({ "action": "job", "key": "save", "enabled": false }))
    });
    eventually(|| {
        console.publish_with_jobs(&mut scheduler, &mut jobs);
        order.is_finished().then_some(())
    });
    assert_eq!(order.join().unwrap().0, 200);
    assert!(!jobs.health("save").unwrap().enabled);
    assert!(scheduler.analytics().is_none());
}

#[test]
fn a_new_overrun_is_listed_before_worse_old_ones() {
    let clock = ManualClock::new();
    let mut scheduler = Scheduler::with_clock(Config::default(), clock.clone()).unwrap();
    let mut console = Console::start(any_port()).unwrap();
    for millis in [900; 20].into_iter().chain([270, 10]) {
        scheduler.schedule(Ticks(0), millis).unwrap();
        scheduler.run_tick(|_, fired| clock.advance(Duration::from_millis(fired.event)));
        console.publish(&mut scheduler);
    }
    let live = Client::of(&console).json("/page/live");
    assert_eq!(live["slow"][0]["time_ms"], 270.0);
    assert_eq!(live["status"]["dropped"], Value::Null);
}
