//! One console, and named loops that come and go.

use pulsewheel::pulse::profiler::ProfilerConfig;
use pulsewheel_console::Error;

use crate::*;

fn start() -> (Console, Client) {
    let console = Console::start(any_port()).unwrap();
    let client = Client::of(&console);
    (console, client)
}

fn column(client: &Client, field: &str) -> Value {
    let loops = client.json("/api/loops");
    let rows = loops["loops"].as_array().unwrap();
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn each_loop_has_its_own_status_pulses_and_controls() {
    let (console, client) = start();
    let [mut crypt, mut tower] = std::thread::scope(|scope| {
        let make = |name| {
            scope.spawn({
                let console = &console;
                move || Dungeon::named(name, console)
            })
        };
        ["crypt", "tower & moat/1"]
            .map(make)
            .map(|it| it.join().unwrap())
    });
    crypt.run(5, "rattle", 1);
    tower.run(9, "toll", 2);

    let of_tower = "?loop=tower+%26+moat%2F1";
    assert_eq!(client.json("/api/status?loop=crypt")["tick"], 5);
    assert_eq!(client.json(&format!("/api/status{of_tower}"))["tick"], 9);
    let trace = client.text("/api/trace?loop=crypt");
    assert!(trace.contains("rattle") && !trace.contains("toll"));
    assert!(
        client
            .text(&format!("/api/workload{of_tower}"))
            .contains("toll")
    );

    let freeze = r#"{"action": "freeze"}"#;
    assert_eq!(client.post("/api/control?loop=crypt", freeze).0, 200);
    assert!(crypt.context().control().is_frozen());
    assert!(!tower.context().control().is_frozen());
    let (status, why) = client.post("/api/control", freeze);
    assert!(status == 400 && why.contains("?loop=NAME"), "{why}");
}

#[test]
fn the_overview_lists_the_worst_first() {
    let (console, client) = start();
    let names = ["calm", "busy", "frozen", "ended", "late", "spiky", "stuck"];
    let mut dungeons = names.map(|name| Dungeon::named(name, &console));
    let [calm, busy, frozen, ended, late, spiky, stuck] = &mut dungeons;
    frozen.context().control().freeze();
    ended.context().control().stop();
    stuck.run(2, "think", 1);
    let expected = json!(["stuck", "spiky", "late", "busy", "calm", "frozen", "ended"]);
    let states = json!([
        "stalled",
        "overrunning",
        "behind",
        "running",
        "running",
        "frozen",
        "stopped"
    ]);
    eventually(|| {
        calm.run(1, "think", 1);
        busy.run(1, "think", 20);
        frozen.run(1, "think", 1);
        spiky.run(1, "think", 60);
        (0..3).for_each(|_| late.arm("think", 15));
        late.0.pulse();
        (column(&client, "name") == expected && column(&client, "state") == states).then_some(())
    });
    let worst = client.json("/api/loops?most=2");
    assert_eq!(
        (&worst["total"], &worst["states"]["running"]),
        (&json!(7), &json!(2))
    );
    assert_eq!(worst["loops"].as_array().unwrap().len(), 2);
    assert_eq!(worst["loops"][1]["worst_ms"], 60.0);
    assert_eq!(worst["loops"][1]["load"], 1.2);
}

#[test]
fn a_loop_leaves_when_it_is_dropped_or_its_work_is_removed() {
    let (console, client) = start();
    let (crypt, mut tower) = (Dungeon::named("crypt", &console), Dungeon::new());
    let work = console.attach_named("tower", tower.context()).unwrap();
    let instance = || client.json("/page/live?loop=crypt")["instance"].clone();
    let first = instance();

    drop(crypt);
    assert_eq!(column(&client, "name"), json!(["tower"]));
    let gone = client.send("/api/status?loop=crypt", &[], None);
    assert_eq!(gone, (404, "no loop is named \"crypt\"".into()));
    tower.context().remove(work);
    assert_eq!(client.text("/metrics"), "");

    let mut crypt = Dungeon::named("crypt", &console);
    assert_ne!(instance(), first);
    drop(console);
    crypt.run(3, "think", 1);
    assert!(std::net::TcpStream::connect(client.address).is_err());
}

#[test]
fn bad_and_taken_names_are_refused() {
    let (console, client) = start();
    let mut crypt = Dungeon::named("crypt", &console);
    for name in ["", "two\nlines", &"x".repeat(129)] {
        let refusal = console.attach_named(name, crypt.context());
        assert!(matches!(refusal, Err(Error::BadName(_))), "{name}");
    }
    let taken = console.attach_named("crypt", Dungeon::new().context());
    assert_eq!(
        taken.unwrap_err().to_string(),
        "the console already has a loop named \"crypt\""
    );
    assert_eq!(column(&client, "name"), json!(["crypt"]));
}

#[test]
fn there_is_a_limit_on_loops() {
    let (console, client) = start();
    let mut dungeon = Dungeon::new();
    let mut attach = |number: u32| console.attach_named(number.to_string(), dungeon.context());
    let work = Vec::from_iter((0..4_096).map(|number| attach(number).unwrap()));
    assert!(matches!(attach(4_096), Err(Error::TooManyLoops)));
    assert_eq!(client.json("/api/loops?most=0")["total"], 4_096);
    dungeon.context().remove(work[7]);
    console.attach_named("one more", dungeon.context()).unwrap();
}

#[test]
fn named_loops_add_a_label_and_leave_the_unnamed_ones_metrics_alone() {
    let (console, client) = start();
    let (mut main, mut crypt) = (Dungeon::new(), Dungeon::named("a \"crypt\"\\", &console));
    console.attach(main.context());
    main.run(4, "think", 1);
    crypt.run(8, "think", 1);
    let metrics = client.text("/metrics");
    for line in [
        "pulsewheel_tick 4",
        "pulsewheel_pulse_work_seconds_count 3",
        r#"pulsewheel_tick{loop="a \"crypt\"\\"} 8"#,
        r#"pulsewheel_pulse_work_seconds_bucket{loop="a \"crypt\"\\",le="+Inf"} 7"#,
        "# TYPE pulsewheel_tick gauge",
    ] {
        assert_eq!(
            metrics.lines().filter(|it| *it == line).count(),
            1,
            "{line}\n{metrics}"
        );
    }
    assert!(!metrics.contains("loop=\"\""));
    assert_eq!(client.json("/page/live")["overview"], false);
    assert!(
        column(&client, "name")
            .as_array()
            .unwrap()
            .contains(&Value::Null)
    );
}

#[test]
fn a_crowd_shares_its_history_and_its_detailed_series() {
    let (console, client) = start();
    let make = |number: u32| {
        let mut dungeon = Dungeon::profiled(ProfilerConfig::default().recent_pulses(2));
        console
            .attach_named(number.to_string(), dungeon.context())
            .unwrap();
        dungeon.run(2, "think", 1);
        dungeon
    };
    let mut dungeons = Vec::from_iter((0..1_000).map(make));
    dungeons[999].run(100, "think", 1);

    let live = client.json("/page/live?loop=999");
    assert_eq!(live["pulses"].as_array().unwrap().len(), 32);
    assert_eq!(
        (&live["loops"], &live["overview"]),
        (&json!(1_000), &json!(true))
    );
    let count = |path, series| {
        client
            .text(path)
            .lines()
            .filter(|it| it.starts_with(series))
            .count()
    };
    assert_eq!(count("/metrics", "pulsewheel_tick{"), 1_000);
    assert_eq!(count("/metrics", "pulsewheel_mailbox_applied_total{"), 100);
    assert_eq!(
        count("/metrics?loop=999", "pulsewheel_mailbox_applied_total{"),
        1
    );
}
