use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use pulsewheel::pulse::Task;
use pulsewheel::pulse::profiler::ProfilerConfig;
use pulsewheel::{Config, ManualClock, Scheduler};
use pulsewheel_console::Capture;
use tempfile::TempDir;

use super::*;

/// Waits for a file whose name ends so.
fn await_file(folder: &Path, ending: &str) -> PathBuf {
    let paths = || fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    eventually(|| paths().find(|path| path.to_string_lossy().ends_with(ending)))
}

fn view(file: &Path) -> (Console, Chromium) {
    let console = Console::view(any_port(), Capture::open(file).unwrap()).unwrap();
    let page = Chromium::open(&format!("http://{}", console.address()));
    page.await_text("#state", "Capture");
    (console, page)
}

fn download_workload(page: &Chromium) -> String {
    let folder = TempDir::new().unwrap();
    let behaviour = json!({ "behavior": "allow", "downloadPath": folder.path() });
    page.devtools("Browser.setDownloadBehavior", behaviour);
    page.click("#workload");
    fs::read_to_string(await_file(folder.path(), "workload.toml")).unwrap()
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_capture_button_explains_itself_when_captures_are_off() {
    let (_game, page) = open();
    page.click("#capture");
    page.await_text("#notice", "Captures are off");
    page.await_text("#notice", "ConsoleConfig::captures");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_buttons_take_a_capture_and_download_the_workload_live_and_from_the_capture() {
    let folder = TempDir::new().unwrap();
    let game = Game::start(any_port().captures(folder.path()));
    let page = Chromium::open(&game.url);
    eventually(|| (game.send("/api/workload", &[], None).0 == 200).then_some(()));
    assert!(download_workload(&page).contains("[[load]]"));

    page.click("#capture");
    let file = await_file(folder.path(), "request.capture");
    page.await_text("#notice", &format!("The capture is in {}", file.display()));
    drop((game, page));

    let (_console, page) = view(&file);
    page.await_text("#capture-why", "Captured on request");
    assert!(download_workload(&page).contains("[[load]]"));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_capture_opens_at_its_moment_and_all_of_it_can_be_read_but_nothing_changed() {
    let folder = TempDir::new().unwrap();
    let mut console = Console::start(any_port().captures(folder.path())).unwrap();
    let clock = ManualClock::new();
    let mut scheduler = Scheduler::with_clock(Config::default(), clock.clone()).unwrap();
    scheduler.schedule(Ticks(400), MARKUP).unwrap();
    for _ in 0..420 {
        scheduler.run_tick(|_, _| clock.advance(Duration::from_millis(300)));
        console.publish(&mut scheduler);
    }
    let (_console, page) = view(&await_file(folder.path(), "overflow-300ms.capture"));

    page.await_text("#capture-why", "a pulse overflowed");
    page.await_text("#timeline-title", "tick 400");
    let story = page.text("#capture-story");
    let year = page.value("new Date().getFullYear()").to_string();
    for part in ["Tick 400 took", MARKUP, &year, "420 pulses"] {
        assert!(story.contains(part), "{story}");
    }
    page.await_text("#figures", "Overflows1");
    let absent = "#freeze, #step, #speed, #check, #capture, #search, #unlock, #trouble, main img";
    assert_eq!(page.count(absent), 0);

    page.type_in("#time-chart", &Key::End.to_string());
    page.await_text("#timeline-title", "tick 419");
    page.click("#earlier");
    page.await_text("#timeline-title", "tick 418");
    page.type_in("#time-chart", &Key::Home.to_string());
    page.await_text("#timeline-title", "tick 0");
    page.click("#moment");
    page.await_text("#timeline-title", "tick 400");
    assert_fits_a_phone(&page);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_capture_of_a_hang_says_what_was_stuck_and_is_not_called_stalled() {
    let folder = TempDir::new().unwrap();
    let watchdog = ProfilerConfig::default().watchdog(Duration::from_secs(2));
    let game = Game::with_profiler(any_port().captures(folder.path()), watchdog);
    eventually(|| (game.status("pulse") > 3).then_some(()));
    let (release, hang) = mpsc::channel::<()>();
    let add = move |_: &mut World, context: &mut pulsewheel::pulse::Context<World>| {
        let stick = move |_: &mut World, _: &mut _| _ = hang.recv();
        context.add_task(Task::once("save"), stick).unwrap();
    };
    game.remote.request_reload(add).unwrap();
    let file = await_file(folder.path(), "hang.capture");
    drop((release, game));

    let (_console, page) = view(&file);
    page.await_text("#capture-why", "the game hung");
    page.await_text("#capture-story", "had been stuck in task “save” for");
    page.await_text("#jobs", MARKUP);
    assert_eq!(page.text("#state"), "Capture");
    assert_eq!(page.count("#trouble, #jobs button"), 0);
}
