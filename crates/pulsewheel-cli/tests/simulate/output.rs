//! The three forms of the report, and the places they are written to.

use std::{fs, io};

use serde_json::Value;

use crate::{BOOT_STORM, World, assert_says, failed, simulate, succeeded};

#[test]
fn the_manuals_example_is_what_the_command_prints() {
    let text = World::new(BOOT_STORM).text(&["--urgent-share", "0"]);
    let text = text.replace("world.toml", "boot-storm.toml");
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/simulate.md");
    assert_says(&fs::read_to_string(manual).unwrap(), &text);
}

#[test]
fn json_matches_its_sample() {
    let sample: Value = serde_json::from_str(include_str!("boot-storm.v1.json")).unwrap();
    assert_eq!(World::new(BOOT_STORM).json(&[]), sample);
}

#[test]
fn kind_names_stay_text() {
    let name = "</td><img src=x onerror=alert(1)>\"\u{1b}[2J\n\u{202e}龍";
    let typed = r#""</td><img src=x onerror=alert(1)>\"\u001b[2J\n\u202e龍""#;
    let world = World::with_loads(9, &[&format!("kind = {typed}, count = 99, cost = '1ms'")]);
    assert_eq!(world.json(&[])["kinds"][name]["ran"], 99);
    let (text, html) = (world.text(&[]), world.html());
    assert_says(&text, r"\u{1b}[2J\n\u{202e}龍");
    assert!(!text.contains(['\u{1b}', '\u{202e}']));
    assert_says(&html, "&lt;img src=x onerror=alert(1)&gt;");
    assert!(!html.contains("<img"));
}

#[test]
fn errors_quote_the_file_as_text() {
    assert_says(&World::new("\u{1b}[2J = 1").error(&[]), r"`\u{1b}[2J = 1`");
    let escaped = r#""\u001b[2J""#;
    assert_says(&World::new(format!("{escaped} = 1")).error(&[]), escaped);
}

#[test]
fn a_long_runs_page_is_small_self_contained_and_keeps_its_peak() {
    let loads = ["kind = 'spike', count = 4321, first = 150001"];
    let html = World::with_loads(300_000, &loads).html();
    assert!(html.len() < 250_000, "{} bytes", html.len());
    for plot in [
        "Pass time: at most",
        "Backlog: at most",
        "Lateness: at most",
    ] {
        assert_says(&html, plot);
    }
    assert_says(&html, "pulses 150,000 to 150,624: up to 321 events");
    for outside in ["<script", "href=", "src=", "url(", "@import", "NaN"] {
        assert!(!html.contains(outside), "{outside}");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_the_page_is_still_written() {
    let world = World::new(BOOT_STORM);
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    succeeded(
        world
            .command(&["--html", "report.html"])
            .stdout(writer)
            .output()
            .unwrap(),
    );
    assert_says(&world.read("report.html"), "</html>");
}

#[test]
fn an_unwritable_page_is_refused_before_the_run() {
    // A run would have printed its table, and `error` checks that nothing was printed.
    let error = World::new(BOOT_STORM).error(&["--html", "absent/report.html"]);
    assert_says(&error, "cannot write absent/report.html");
}

#[test]
fn the_page_never_overwrites_the_workload() {
    let world = World::new(BOOT_STORM);
    let folder = world.0.path();
    fs::hard_link(folder.join("world.toml"), folder.join("link.html")).unwrap();
    for path in ["world.toml", "./world.toml", "link.html"] {
        assert_says(&world.error(&["--html", path]), "is the input file");
    }
    failed(
        simulate()
            .arg("--html")
            .arg(folder.join("world.toml"))
            .output()
            .unwrap(),
    );
    assert_eq!(world.read("world.toml"), BOOT_STORM);
}

#[test]
fn a_refused_run_leaves_the_earlier_page() {
    let world = World::new(BOOT_STORM);
    let page = world.html();
    world.error(&["--html", "report.html", "--time-budget", "2s"]);
    assert_eq!(world.read("report.html"), page);
}
