use super::*;

const ROWS: &str = "#timers tbody tr";

fn add_far_timers(game: &Game, kind: &'static str, count: u64) {
    let pending = eventually(|| Some(game.status("pending")).filter(|&pending| pending > 0));
    let add = move |world: &mut World, _: &mut _| {
        for _ in 0..count {
            let event = Callback::new(kind, |_, _| {});
            world.scheduler.schedule(Ticks(900_000), event).unwrap();
        }
    };
    game.remote.request_reload(add).unwrap();
    eventually(|| (game.status("pending") == pending + count).then_some(()));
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
fn a_refused_search_leaves_nothing_of_the_one_before() {
    let (_game, page) = open();
    enter(&page, "#search-kind", "decay");
    page.await_text("#search-state", "Page 1.");
    enter(&page, "#search-owner", "bob");
    page.await_text("#search-state", "an owner's key is a whole number");
    assert_eq!(page.text("#timers"), "");
    assert_eq!(page.count("#search-on:disabled, #search-back:disabled"), 2);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_full_last_page_is_known_to_be_the_last() {
    let (game, page) = open();
    add_far_timers(&game, "poison", 100);
    // Far more than the scheduler looks at in one call, so it cannot tell that no poison is left.
    add_far_timers(&game, "rust", 10_000);
    enter(&page, "#search-kind", "poison");
    page.click("#search-on");
    page.await_text("#search-state", "Page 2, the last");
    assert_eq!(
        [ROWS, "#search-on:enabled"].map(|it| page.count(it)),
        [50, 0]
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_search_forgives_case_and_spaces_unless_a_kind_matches_exactly() {
    let (game, page) = open();
    for (kind, count) in [
        ("poison", 2),
        ("rust", 5_000),
        ("POISON", 3),
        ("Élan vital", 4),
    ] {
        add_far_timers(&game, kind, count);
    }
    for (typed, rows, is_forgiven) in [
        ("poison", 2, false),
        ("Poison", 5, true),
        ("POISON", 3, false),
        ("poison ", 5, true),
        (" élan  Vital", 4, true),
        ("poiso", 0, false),
    ] {
        enter(&page, "#search-kind", typed);
        page.await_text("#search-state", "Page 1, the last");
        let says_so = page.text("#search-state").contains("No kind is exactly");
        assert_eq!((page.count(ROWS), says_so), (rows, is_forgiven), "{typed}");
    }
    enter(&page, "#search-kind", "Decay");
    enter(&page, "#search-owner", " 1001 ");
    page.await_text("#search-state", "Page 1, the last");
    assert_eq!(page.count(ROWS), 3);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn kinds_that_have_never_run_are_suggested() {
    let (game, page) = open();
    add_far_timers(&game, "rust", 30_000);
    add_far_timers(&game, "eclipse", 1);
    page.click("#search-kind");
    let wanted = json!([MARKUP, "decay", "eclipse", "rust"]);
    let suggested = "[...document.querySelector('#kind-names').options].map(it => it.value)";
    let has_all = format!("{wanted}.every(kind => {suggested}.includes(kind))");
    eventually(|| (page.value(&has_all) == true).then_some(()));
}
