use std::sync::{Arc, mpsc};

use pulsewheel::Rate;
use pulsewheel::pulse::pacing::{Overrun, Pacer, Speed};
use pulsewheel::pulse::profiler::{Hang, ProfilerConfig};

use super::*;

#[test]
fn a_hang_is_on_disk_and_named_before_the_games_own_callback_runs() {
    let (folder, config) = capturing();
    let (path, (release, released)) = (folder.path().to_owned(), mpsc::channel());
    let profiler = ProfilerConfig::default()
        .watchdog(Duration::from_secs(1))
        .on_hang(move |hang| {
            if hang.name.as_deref() == Some("save players") {
                release.send(files(&path, "hang").len()).unwrap();
            }
        });
    let mut dungeon = Dungeon::profiled(profiler);
    let _client = dungeon.watch(config);
    dungeon.run(10, "think", 1);
    let (tell, told) = mpsc::channel();
    let stuck = move |_: &mut _, _: &mut _| tell.send(released.recv().unwrap()).unwrap();
    dungeon
        .context()
        .add_task(Task::once("save players"), stuck)
        .unwrap();
    dungeon.run(1, "think", 1);

    assert!(told.recv().unwrap() > 0);
    let capture = captured(&folder, "hang");
    let stuck =
        json!({ "tick": 10, "name": "save players", "category": "task", "lasted_ms": 1000.0 });
    assert_eq!(capture["moment"]["hang"], stuck);
    assert_eq!(capture["pulses"].as_array().unwrap().len(), 9);
}

#[test]
fn a_watchdog_calls_only_the_listeners_that_are_kept() {
    let profiler = ProfilerConfig::default().watchdog(Duration::from_millis(50));
    let (mut dungeon, (tell, told)) = (Dungeon::profiled(profiler), mpsc::channel());
    let [dropped, kept] = ["dropped", "kept"].map(|name| {
        let tell = tell.clone();
        Arc::new(move |_: &Hang| _ = tell.send(name))
    });
    assert!(!Dungeon::new().context().profiler().report_hangs_to(&kept));
    for listener in [&dropped, &kept] {
        assert!(dungeon.context().profiler().report_hangs_to(listener));
    }
    drop(dropped);
    let (report, first) = mpsc::channel();
    let stuck = move |_: &mut _, _: &mut _| report.send(told.recv().unwrap()).unwrap();
    dungeon
        .context()
        .add_task(Task::once("stuck"), stuck)
        .unwrap();
    dungeon.run(1, "think", 1);
    assert_eq!(first.recv(), Ok("kept"));
}

#[test]
fn silence_is_a_hang_unless_the_game_is_frozen_slowed_stopped_or_not_yet_started() {
    let start = |has_published: bool, order: fn(&Pacer)| {
        let (folder, config) = capturing();
        let pacer = Pacer::new(Rate::default(), Overrun::default());
        let mut console = Console::start(config.control(pacer.control())).unwrap();
        if has_published {
            console.publish(&mut Scheduler::<()>::new());
        }
        order(&pacer);
        (folder, console)
    };
    let innocent = [
        start(false, |_| {}),
        start(true, |it| it.control().freeze()),
        start(true, |it| it.control().stop()),
        start(true, |it| {
            it.control().set_speed(Speed::new(0.001).unwrap())
        }),
    ];
    std::thread::sleep(Duration::from_secs(1));
    let (folder, _console) = start(true, |_| {});

    let hang = &captured(&folder, "hang")["moment"]["hang"];
    assert!(hang["name"].is_null() && hang["lasted_ms"].as_f64() >= Some(5_000.0));
    for (folder, console) in innocent {
        drop(console);
        assert!(files(&folder, "").is_empty());
    }
}

#[test]
fn of_loops_that_fall_silent_together_the_first_is_captured() {
    let (folder, config) = capturing();
    let console = Console::start(config).unwrap();
    let mut dungeons = ["c", "a", "b"].map(|name| Dungeon::named(name, &console));
    dungeons.iter_mut().for_each(|it| it.run(1, "think", 1));
    assert_eq!(captured(&folder, "hang")["moment"]["loop"], "c");
    std::thread::sleep(Duration::from_secs(1));
    drop(console);
    assert_eq!(files(&folder, "").len(), 1);
}
