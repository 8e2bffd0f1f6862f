//! The example `dashboard`, run as its reader would run it.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Command, Stdio};

use crate::chromium::Chromium;
use crate::program::Program;

fn dashboard() -> Command {
    let tests = std::env::current_exe().unwrap();
    let example = tests.ancestors().nth(2).unwrap().join("examples/dashboard");
    assert!(example.exists(), "build it with `cargo build --examples`");
    let mut command = Command::new(example);
    command.env_remove("CONSOLE_ADDRESS");
    command
}

/// Returns the address that it prints, too.
fn start_at(address: &str) -> (Program, String) {
    let mut command = dashboard();
    command.env("CONSOLE_ADDRESS", address);
    let mut program = Program(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(program.0.stdout.take().unwrap()).lines();
    (program, lines.next().unwrap().unwrap().replace("Open ", ""))
}

#[test]
#[ignore = "needs the example to be built"]
fn it_uses_the_default_address() {
    let output = dashboard().arg("1").output().unwrap();
    // Whoever runs the tests may have a console there, and then the refusal names the address.
    let (said, wanted) = match output.status.success() {
        true => (output.stdout, "Open http://127.0.0.1:7878/#token="),
        false => (
            output.stderr,
            "error: the console cannot listen on 127.0.0.1:7878",
        ),
    };
    let said = String::from_utf8(said).unwrap();
    assert!(said.starts_with(wanted), "{said}");
}

#[test]
#[ignore = "needs the example to be built"]
fn an_address_that_is_taken_or_malformed_gets_a_sentence() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = listener.local_addr().unwrap().to_string();
    for (address, parts) in [
        (&*taken, [&*taken, "in use", "Stop the program"]),
        ("7879", ["CONSOLE_ADDRESS", "\"7879\"", "write it like"]),
    ] {
        let output = dashboard()
            .env("CONSOLE_ADDRESS", address)
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    }
}

#[test]
#[ignore = "needs Chromium, chromedriver and the example to be built"]
fn an_open_page_recovers_from_a_restart_and_says_how_to_get_its_controls_back() {
    let (first, url) = start_at("127.0.0.1:0");
    let address = url.split('/').nth(2).unwrap().to_owned();
    let page = Chromium::open(&url);
    page.await_count("#freeze:enabled", 1);
    drop(first);
    page.await_text("#state", "Connection lost");

    let (_second, url) = start_at(&address);
    page.await_text("#locked", "The game has restarted with a new token.");
    page.await_text("#locked", "Open the address that the game printed");
    page.await_text("#verdict", "It took");
    assert_eq!(page.count("#freeze:enabled, #jobs button:enabled"), 0);

    page.go_to(&url);
    page.click("#freeze");
    page.await_text("#state", "Frozen");
    assert_eq!(page.count("#unlock"), 0);
}
