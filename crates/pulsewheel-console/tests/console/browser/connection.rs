use std::sync::mpsc;

use super::*;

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

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_locked_page_says_nothing_about_the_game() {
    let game = Game::start(any_port().allow_host("game.example"));
    let page = Chromium::open(&format!("http://{}", game.address));
    page.await_text("#state", "Locked");
    assert_eq!(page.count("main"), 0);
    assert_eq!(page.text("#verdict"), "");
    enter(&page, "#token", "a guess");
    page.await_text("#locked", "That token is wrong");
    enter(&page, "#token", &game.url);
    page.await_text("#verdict", "It took");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_hung_game_is_stalled_even_if_it_is_told_to_freeze() {
    let (game, page) = open();
    let (release, hang) = mpsc::channel::<()>();
    let stick = move |_: &mut World, _: &mut _| _ = hang.recv();
    game.remote.request_reload(stick).unwrap();
    page.await_text("#state", "Stalled");
    page.click("#freeze");
    page.await_text("#freeze", "Thaw");
    assert_eq!(page.text("#state"), "Stalled");
    page.await_text("#trouble", "If it comes back, it will be frozen.");
    drop(release);
    page.await_text("#state", "Frozen");
}

/// Makes the requests that match fail, as a broken network would.
fn block(page: &Chromium, patterns: &[&str]) {
    page.devtools("Network.enable", json!({}));
    page.devtools("Network.setBlockedURLs", json!({ "urls": patterns }));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn no_control_is_offered_while_the_console_is_away_and_no_complaint_outlasts_it() {
    let (game, page) = open();
    let controls =
        "header button:enabled, #speed:enabled, #jobs button:enabled, #search button:enabled";
    page.await_count(controls, 9);
    game.freeze();

    // The page is made to wait for its next poll, so that all three are tried before it knows.
    page.value(
        "new Promise(held => {
            const wait = window.setTimeout;
            window.setTimeout = (work, ms) => {
                if (work.name !== 'poll') return wait(work, ms);
                [window.setTimeout, window.pollAgain] = [wait, work];
                held();
            };
        })",
    );
    block(&page, &["*"]);
    page.click("#slowest button");
    enter(&page, "#search-kind", "decay");
    page.click("#jobs button");
    for part in ["#notice", "#verdict", "#search-state"] {
        page.await_text(part, "the console cannot be reached");
    }
    page.value("pollAgain()");
    page.await_text("#state", "Connection lost");
    assert_eq!(page.count(controls), 0);

    block(&page, &[]);
    page.await_text("#verdict", "It took");
    assert!(!page.text("body").contains("cannot be reached"));
    page.await_count(controls, 9);
}
