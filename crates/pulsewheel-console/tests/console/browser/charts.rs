use pulsewheel::{Config, Scheduler};

use super::*;

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_charts_move_until_frozen_and_a_step_moves_one_pulse() {
    let (game, page) = open();
    let picture = || page.value("document.querySelector('#time-chart canvas')?.toDataURL()");
    for _ in 0..3 {
        let before = picture();
        eventually(|| (picture() != before).then_some(()));
    }
    assert_eq!(
        page.value("location.hash"),
        "",
        "the token stays in the address bar"
    );

    page.click("#freeze");
    page.await_text("#state", "Frozen");
    let tick = || {
        page.text("#figures .figure")
            .replace(',', "")
            .parse::<u64>()
            .ok()
    };
    let frozen_at = game.freeze();
    eventually(|| (tick() == Some(frozen_at)).then_some(()));
    page.click("#step");
    eventually(|| (tick() == Some(frozen_at + 1)).then_some(()));
    assert_eq!(game.freeze(), frozen_at + 1);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_slow_pulse_names_its_cause_by_mouse_and_by_keyboard() {
    let (game, page) = open();
    game.slow_task("flood the mines", Priority::ROUND);
    let pulse = game.minute_long_pulse();
    let (slow, its_button) = (
        pulse["tick"].as_u64().unwrap(),
        format!("[data-key='{}']", pulse["number"]),
    );
    eventually(|| (game.status("pulse") > slow + 2).then_some(()));
    game.freeze();

    page.click(&format!("#slowest button:not({its_button})"));
    eventually(|| (!page.text("#verdict").contains("flood")).then_some(()));
    page.click(&its_button);
    page.await_text(
        "#verdict",
        "past its deadline. 100% of the pulse was task “flood the mines”.",
    );
    page.await_text("#spans", "flood the mines");

    page.type_in("#time-chart", &Key::Right.to_string());
    page.await_text("#timeline-title", &format!("tick {}", slow + 1));
}

/// A scheduler that ticks only when the test says so, and runs ten events in a pass.
fn open_still_game() -> (Scheduler<&'static str>, Console, Chromium) {
    let config = Config::unbounded().event_budget(10).catch_up_events(0);
    let console = Console::start(any_port()).unwrap();
    let page = Chromium::open(&console.url());
    page.await_text("#verdict", "No pulse has run yet.");
    (Scheduler::with_config(config).unwrap(), console, page)
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn every_chart_has_tick_labels_from_the_first_pulses_on() {
    let (mut scheduler, mut console, page) = open_still_game();
    page.value(
        "(draw => CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
            if (this.textAlign === 'center') (this.canvas.labels ??= new Set()).add(text);
            draw.call(this, text, ...place);
        })(CanvasRenderingContext2D.prototype.fillText) && null",
    );
    for _ in 0..5 {
        scheduler.run_tick(|_, _| {});
        console.publish(&mut scheduler);
    }
    let labelled = "[...document.querySelectorAll('canvas')]
        .filter(it => ['0', '100', '200'].every(tick => it.labels?.has(tick))).length";
    eventually(|| (page.value(labelled) == 3).then_some(()));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn tick_labels_keep_apart_however_long_they_are_and_however_ticks_jump() {
    let (_game, page) = open();
    for (start, stride) in [(0_u64, 1), (987_654_321, 1), (1, 2), (5, 1_000)] {
        let labels = page.value(&format!(
            "import('/page/axis.js').then(axis => {{
                const pulse = (_, at) => ({{ number: at + 1, tick: {start} + at * {stride} }});
                return [...axis.tickLabels(Array.from({{ length: 240 }}, pulse), 1, 240, 480)];
            }})"
        ));
        let labels: Vec<(usize, String)> = serde_json::from_value(labels).unwrap();
        assert!(labels.len() >= 2, "{labels:?}");
        for pair in labels.windows(2) {
            let (pixels, letters) = (2 * (pair[1].0 - pair[0].0), pair[1].1.len());
            assert!(pixels > 7 * letters, "{labels:?}");
        }
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_deepest_backlog_can_be_read_beside_a_slower_pulse() {
    let (mut scheduler, mut console, page) = open_still_game();
    for _ in 0..50 {
        scheduler.schedule(Ticks(120), "spawn").unwrap();
    }
    for tick in 0..240 {
        let cost = Duration::from_millis(if tick == 121 { 10 } else { 0 });
        scheduler.run_tick(|_, _| std::thread::sleep(cost));
        console.publish(&mut scheduler);
    }
    page.await_text(
        "#figures",
        "Deepest backlog40at tick 120, of the last 240 pulses",
    );
    page.point_at("#backlog-chart .u-over", 121.5 / 240.0);
    page.await_text("#pointed-backlog", "Tick 120: backlog 40,");
    page.click("#backlog-chart .u-over");
    page.await_text("#timeline-title", "tick 120");
    assert_fits_a_phone(&page);
}
