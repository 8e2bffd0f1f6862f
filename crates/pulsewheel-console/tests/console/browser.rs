use fantoccini::key::Key;
use pulsewheel::pulse::Priority;

use crate::chromium::Chromium;
use crate::*;

fn open() -> (Game, Chromium) {
    let game = Game::start(any_port());
    let page = Chromium::open(&game.url);
    (game, page)
}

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

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn markup_in_names_shows_as_text() {
    let (game, page) = open();
    game.slow_event(MARKUP);
    page.click(&format!(
        "[data-key='{}']",
        game.minute_long_pulse()["number"]
    ));
    page.type_in("#search-kind", &format!("{MARKUP}{}", Key::Enter));
    for part in [
        "#kinds", "#jobs", "#slowest", "#verdict", "#spans", "#timers",
    ] {
        page.await_text(part, MARKUP);
    }
    page.click("#jobs button");
    page.await_text("#jobs", "disabled");
    assert_eq!(
        page.value("[document.querySelectorAll('main img').length, document.body.id]"),
        json!([0, ""])
    );
    let strangers =
        "performance.getEntriesByType('resource').filter(it => !it.name.startsWith(origin)).length";
    assert_eq!(page.value(strangers), 0);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn timers_are_looked_up_in_pages() {
    let (_game, page) = open();
    let rows = || page.value("document.querySelectorAll('#timers tbody tr').length");
    page.type_in("#search-kind", &format!("decay{}", Key::Enter));
    for (title, count, button) in [
        ("Page 1.", 50, "on"),
        ("Page 2.", 50, "on"),
        ("Page 3, the last", 20, "back"),
    ] {
        page.await_text("#search-state", title);
        assert_eq!(rows(), count);
        page.click(&format!("#search-{button}"));
    }
    page.await_text("#search-state", "Page 2.");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn an_owners_tree_shows_its_parts_scales_and_holds() {
    let (game, page) = open();
    game.add_boss();
    page.await_text("#figures", "paused 1, held 2");
    page.type_in("#search-owner", &format!("{BOSS}{}", Key::Enter));
    page.await_text("#search-state", "Page 1, the last");
    let table = "(([head, ...rows]) => rows
        .map(row => ['Kind', 'Owner', 'Part', 'Time scale', 'Notes'].map(it => row[head.indexOf(it)]))
        .sort()
    )([...document.querySelectorAll('#timers tr')].map(row => [...row.cells].map(it => it.textContent)))";
    let (boss, part) = (BOSS.to_string(), format!("{PHASE} / 2"));
    assert_eq!(
        page.value(table),
        json!([
            ["bite", "77", "", "", "paused"],
            ["cast", boss, "", "", "holds its tie"],
            ["cleave", boss, part, "112.5%", "held"],
            ["roar", boss, part, "112.5%", "held"],
            ["stun", boss, "", "", "pauses its tie"],
        ])
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_routine_with_no_sleep_is_shown_as_waiting_and_not_as_due() {
    let (game, page) = open();
    game.add_sentry();
    page.type_in("#search-kind", &format!("sentry{}", Key::Enter));
    page.await_text("#search-state", "Page 1, the last");
    let cells =
        "[...document.querySelectorAll('#timers td')].map(it => it.textContent).filter(Boolean)";
    assert_eq!(page.value(cells), json!(["sentry", "waiting"]));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn it_asks_for_the_token_and_is_plain_about_a_lost_connection() {
    let config = any_port()
        .allow_host("game.example")
        .token("the-same-after-a-restart");
    let game = Game::start(config.clone());
    let page = Chromium::open(&format!("http://{}", game.address));
    page.await_text("#state", "Locked");
    page.type_in("#token", &format!("{}{}", game.token, Key::Enter));
    game.slow_task("before the restart", Priority::AUTO);
    page.await_text("#slowest", "before the restart");

    let address = game.address;
    drop(game);
    page.await_text("#trouble", "Connection lost");
    assert_eq!(
        page.value("document.querySelector('#freeze').disabled"),
        true
    );

    let _game = Game::start(config.address(address));
    eventually(|| {
        (page.text("#trouble").is_empty() && !page.text("#slowest").contains("before"))
            .then_some(())
    });
}
