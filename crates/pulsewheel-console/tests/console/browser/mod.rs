//! The page, in a real browser.

mod captures;
mod charts;
mod connection;
mod loops;
mod timers;

use fantoccini::key::Key;
use pulsewheel::pulse::Priority;
use pulsewheel::{Callback, Ticks};

use crate::chromium::Chromium;
use crate::game::World;
use crate::*;

fn open() -> (Game, Chromium) {
    let game = Game::start(any_port());
    let page = Chromium::open(&game.url);
    (game, page)
}

/// Types in place of what a field holds, and presses Enter.
fn enter(page: &Chromium, field: &str, text: &str) {
    let select_all = format!("{}a{}", Key::Control, Key::Null);
    page.type_in(
        field,
        &format!("{select_all}{}{text}{}", Key::Backspace, Key::Enter),
    );
}

#[track_caller]
fn assert_fits_a_phone(page: &Chromium) {
    page.become_phone("dark");
    eventually(|| (page.value("document.documentElement.scrollWidth") == 320).then_some(()));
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
