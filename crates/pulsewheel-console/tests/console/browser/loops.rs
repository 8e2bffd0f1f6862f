use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use pulsewheel::pulse::{PulseConfig, PulseLoop};
use pulsewheel::{ManualClock, Scheduler};

use super::*;

const ROWS: &str = "#loops tbody tr";
const ODD_NAME: &str = "<img src=x> &loop=a#/ 龍";

/// Named loops on one thread. The one named `stuck` runs a single pulse, and no more.
struct Dungeons {
    endings: Option<mpsc::Sender<&'static str>>,
    thread: Option<JoinHandle<()>>,
}

impl Dungeons {
    fn start(console: &Arc<Console>, names: Vec<String>) -> Dungeons {
        let (console, (endings, ended)) = (Arc::clone(console), mpsc::channel());
        let thread = std::thread::spawn(move || {
            let open = |name: String| {
                let (config, clock) = (PulseConfig::default(), ManualClock::new());
                let world = |it: Scheduler<&'static str>| it;
                let mut dungeon =
                    PulseLoop::with_clock(config, clock, world, |_, _, _| {}).unwrap();
                let (world, context) = dungeon.parts();
                let kind = if name == ODD_NAME { "odd" } else { "even" };
                world.schedule(Ticks(900_000), kind).unwrap();
                console.attach_named(&name, context).unwrap();
                dungeon.pulse();
                (name, dungeon)
            };
            let mut loops = BTreeMap::from_iter(names.into_iter().map(open));
            let _stuck = loops.remove("stuck");
            loop {
                loops.values_mut().for_each(PulseLoop::pulse);
                match ended.recv_timeout(Duration::from_millis(250)) {
                    Ok(name) => drop(loops.remove(name)),
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Dungeons {
            endings: Some(endings),
            thread: Some(thread),
        }
    }

    fn end(&self, name: &'static str) {
        self.endings.as_ref().unwrap().send(name).unwrap();
    }
}

impl Drop for Dungeons {
    fn drop(&mut self) {
        self.endings = None;
        self.thread.take().map(JoinHandle::join);
    }
}

fn start(crypts: usize) -> (Arc<Console>, Dungeons, Chromium) {
    let console = Arc::new(Console::start(any_port()).unwrap());
    let crypts = (0..crypts).map(|number| format!("crypt {number}"));
    let names = crypts.chain(["stuck", ODD_NAME].map(String::from));
    let dungeons = Dungeons::start(&console, names.collect());
    let page = Chromium::open(&console.url());
    (console, dungeons, page)
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_thousand_loops_are_listed_worst_first_and_can_be_filtered() {
    let (_console, _dungeons, page) = start(998);
    page.await_text("#loops-shown", "Showing 100 of 1,000. Filter");
    page.await_text(ROWS, "stuckStalled");
    page.await_text("#state", "1 stalled");
    assert_eq!(
        [ROWS, "#freeze, #figures"].map(|it| page.count(it)),
        [100, 0]
    );

    enter(&page, "#loop-filter", "Crypt 99");
    page.await_text("#loops-shown", "Showing 9 of 1,000.");
    page.await_text("#loops", "crypt 997");
    enter(&page, "#loop-filter", "tower");
    page.await_text("#loops", "No loop matches.");
    enter(&page, "#loop-filter", "");
    page.click("#state-filter [value=stalled]");
    page.await_count(ROWS, 1);
    assert_fits_a_phone(&page);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn each_loop_has_a_page_of_its_own_which_says_when_it_has_ended() {
    let (console, dungeons, page) = start(3);
    page.await_count(ROWS, 5);
    enter(&page, "#loop-filter", "<img");
    page.await_count(ROWS, 1);
    page.type_in("#loops a", &Key::Enter.to_string());
    page.await_text("#loop-name", ODD_NAME);
    enter(&page, "#search-kind", "");
    page.await_text("#timers tbody", "odd");
    page.click("#freeze");
    page.await_text("#state", "Frozen");
    let states = Client::of(&console).json("/api/loops")["states"].take();
    assert_eq!(states["frozen"], 1);
    assert_fits_a_phone(&page);

    dungeons.end(ODD_NAME);
    page.await_text("#trouble", "This loop has ended.");
    assert_eq!(page.count("header button:enabled, #place img"), 0);
    let _again = Dungeons::start(&console, vec![ODD_NAME.into()]);
    page.await_text("#state", "Running");

    page.click("#all-loops");
    page.await_text("#loops-shown", "Showing 1 of 5.");
    page.go_to(&format!("http://{}/?loop=tower", console.address()));
    page.await_text("#trouble", "No loop has this name.");
    assert_eq!(["main", "#all-loops"].map(|it| page.count(it)), [0, 1]);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn rows_stay_in_place_under_the_pointer() {
    let (_console, dungeons, page) = start(3);
    page.await_count(ROWS, 5);
    page.point_at("#loops a", 0.5);
    page.await_text("#loops-shown", "The order is held");
    dungeons.end("crypt 1");
    page.await_text("#loops", "crypt 1Ended");
    page.point_at("h1", 0.5);
    page.await_count(ROWS, 4);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn an_unnamed_loop_keeps_its_page_and_links_to_the_others() {
    let mut console = Console::start(any_port()).unwrap();
    console.publish(&mut Scheduler::<()>::new());
    let page = Chromium::open(&console.url());
    page.await_count("#figures", 1);
    assert_eq!(page.count("#all-loops"), 0);

    let console = Arc::new(console);
    let _dungeons = Dungeons::start(&console, vec!["crypt".into()]);
    page.click("#all-loops");
    page.await_count(ROWS, 2);
    page.click("#loops a[href='/']");
    page.await_count("#figures", 1);
}
