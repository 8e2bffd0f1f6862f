//! The play page in Chromium. A server that is stopped by a signal stands for a slow or dead link.

use fantoccini::key::Key;
use rustix::process::Signal;
use serde_json::json;

use crate::chromium::Chromium;
use crate::*;

const FIELD: &str = "document.querySelector('input')";
const GAP_BELOW: &str = "(log.scrollHeight - log.scrollTop - log.clientHeight)";

struct Page(Chromium);

impl std::ops::Deref for Page {
    type Target = Chromium;

    fn deref(&self) -> &Chromium {
        &self.0
    }
}

impl Page {
    /// It gets timers that only `fire()` runs, and `hear(text)` to make up a message.
    fn open(server: &Server) -> Page {
        let page = Page(Chromium::open("about:blank"));
        let source = "
            WebSocket = class extends WebSocket {
                constructor(url) {
                    super(url);
                    const message = text => ({ data: JSON.stringify({ text, secret: false }) });
                    window.hear = text => this.dispatchEvent(new MessageEvent('message', message(text)));
                    this.addEventListener('message', ({ data }) => window.lastHeard = JSON.parse(data).text);
                }
            };
            const realTimeout = setTimeout;
            setTimeout = (run, ms) => [10000, 20000].includes(ms) ? void (window.fire = run) : realTimeout(run, ms);";
        page.devtools(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": source }),
        );
        page.go_to(&format!("http://{}/play/", server.http));
        page.await_prompt("Name: ");
        page
    }

    fn log_in(server: &Server) -> Page {
        let page = Page::open(server);
        page.enter(&format!("ann\n{PASSWORD}\n{PASSWORD}\n"));
        page.await_prompt("mv> ");
        page
    }

    fn enter(&self, lines: &str) {
        self.press(&lines.replace('\n', &Key::Enter));
    }

    #[track_caller]
    fn await_prompt(&self, prompt: &str) {
        self.await_value(&format!("log.textContent.endsWith({prompt:?})"), true);
    }

    #[track_caller]
    fn await_field(&self, kind: &str, text: &str) {
        self.await_value(&format!("[{FIELD}.type, {FIELD}.value]"), [kind, text]);
    }

    #[track_caller]
    fn await_end(&self) {
        self.await_value(&format!("{GAP_BELOW} < 2 && log.scrollTop > 0"), true);
    }

    fn hear_lines(&self, count: u32) {
        self.value(&format!(
            "hear(Array.from({{ length: {count} }}, (_, n) => `Line ${{n}} of {count}\\n`).join('') + '> ')"
        ));
    }
}

fn server() -> Server {
    Server::start("limits.idle_hours = 1000")
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_page_never_shows_a_password() {
    let server = server();
    let page = Page::open(&server);

    // Typed ahead of a name that is refused.
    server.signal(Signal::STOP);
    page.enter("r2d2\nsword");
    page.await_field("password", "sword");
    server.signal(Signal::CONT);
    page.await_text("pre", "A name is 2 to 16");
    page.await_prompt("Name: ");
    page.enter("fish");
    page.await_field("password", "swordfish");
    page.enter("\n");
    page.await_text("pre", "it was not sent");

    // Typed ahead of the question, and left in the field when the link dies.
    server.signal(Signal::STOP);
    page.enter("ann\nswordfish\nswordfi");
    page.await_field("password", "swordfi");
    server.signal(Signal::CONT);
    page.await_prompt("Repeat the password: ");
    page.value("fire(), fire()");
    page.enter("sh\n");
    page.await_field("password", "");
    page.await_prompt("The game does not answer.\n");

    // Retyped after a wrong one, and once too often.
    Player::connect(&server).ask("bob\nswordfish\nswordfish", "mv> ");
    page.click("#reconnect");
    page.enter("bob\nswordfihs\n");
    page.await_text("pre", "wrong password");
    page.await_prompt("Password: ");
    server.signal(Signal::STOP);
    page.enter("swordfish\nswordfish\nsword");
    server.signal(Signal::CONT);
    page.await_text("pre", "not a command");
    page.await_field("password", "sword");
    page.press(&format!("{}a", Key::Control));
    page.press(&format!("{}{}z", Key::Backspace, Key::Control));
    page.press(&Key::Up);
    page.await_field("text", "");
    assert!(!page.text("pre").to_lowercase().contains("swordf"));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_page_is_played_by_keyboard_and_mouse() {
    let server = server();
    let page = Page::log_in(&server);
    Player::log_in(&server, "bob").ask("say <img src=x>", "You say");
    page.await_text("pre", "\nBob says, \"<img src=x>\"\n");
    assert_eq!(page.value("document.images.length"), 0);
    assert!(!page.text("pre").contains("> Bob"));

    page.click("pre");
    page.enter("who\nscore\nscore\ndraft");
    page.await_text("pre", "mv> who\n");
    for (key, text) in [
        (Key::Up, "score"),
        (Key::Up, "who"),
        (Key::Up, "who"),
        (Key::Down, "score"),
        (Key::Down, "draft"),
    ] {
        page.press(&key);
        page.await_field("text", text);
    }

    // Copying leaves the selection alone, and typing goes to the field.
    page.value("log.focus(), getSelection().setBaseAndExtent(log, 0, log, 2)");
    page.press(&format!("{}c", Key::Control));
    let selected = page.value("String(getSelection()).trimEnd()");
    assert_eq!(selected, "Welcome to pulsewheel.\nName: ann");
    page.enter("s");
    page.await_field("text", "drafts");

    // A line that the server would hang up on stays in the field.
    page.devtools("Input.insertText", json!({ "text": "é".repeat(510) }));
    page.enter("\n");
    page.await_field("text", &format!("drafts{}", "é".repeat(510)));
    page.press(&format!("{}a", Key::Control));

    // A reader's place is kept, even as the oldest lines go.
    page.hear_lines(2_900);
    page.await_end();
    page.press(&Key::PageUp);
    page.await_count("#latest", 1);
    let line_in_view = "document.elementFromPoint(innerWidth / 2, 100).textContent";
    let place = page.value(line_in_view);
    page.hear_lines(500);
    assert_eq!(page.value(line_in_view), place);
    assert_eq!(page.value("log.childElementCount"), 3_000);
    page.enter("quit\n");
    page.await_text("pre", "The connection is closed.");
    page.await_end();

    page.enter("\n");
    page.await_prompt("Name: ");
    page.enter(&format!("ann\n{PASSWORD}\n"));
    page.await_prompt("mv> ");
    page.press(&Key::Up);
    page.await_field("text", "quit");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_page_is_played_by_touch_and_notices_a_dead_link() {
    let server = server();
    let page = Page::log_in(&server);
    page.hear_lines(100);
    // A tablet, and then a phone: upright and turned, each with its keyboard shut and open.
    for (width, height) in [
        (1200, 600),
        (360, 640),
        (320, 300),
        (640, 320),
        (640, 140),
        (320, 640),
    ] {
        page.become_touch_screen(width, height);
        let size = "[document.body.scrollWidth, Math.round(form.getBoundingClientRect().bottom)]";
        page.await_value(size, [width, height - 8]);
        page.await_end();
        page.hear_lines(5);
        page.await_end();
    }

    // The browser may move the view while it lays the page out anew, and that is not the reader.
    page.value("log.style.width = '90%', log.scrollTop -= 40");
    page.await_end();

    page.value("log.scrollTop = 0");
    page.await_count("#latest", 1);
    page.tap("#latest");
    page.await_end();

    page.enter("who");
    page.tap("#send");
    page.await_text("pre", "Playing: Ann.");
    page.tap("#earlier");
    page.await_field("text", "who");
    page.tap("#later");
    page.await_field("text", "");
    assert_eq!(page.value("document.activeElement.id"), "field");

    page.enter("quit\n");
    page.await_count("#reconnect", 1);
    page.tap("#reconnect");
    page.await_prompt("Name: ");

    // A quiet link that answers is kept.
    page.value("fire()");
    page.await_value("lastHeard", "");
    server.signal(Signal::STOP);
    page.value("fire()");
    assert_eq!(page.count("#reconnect"), 0);
    page.value("fire()");
    page.await_text("pre", "The game does not answer.");
}
