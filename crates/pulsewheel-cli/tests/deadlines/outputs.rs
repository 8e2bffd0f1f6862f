//! `take` loses nothing, whatever its output is and however that fails.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::{Fixture, PATIENCE, Process, key_of, text};

/// Runs a shell script in which `take` is the command.
fn in_shell(store: &Fixture, script: &str) -> Output {
    let take = store.command(&["take"]);
    Command::new("sh")
        .args(["-c", &script.replace("take", "exec \"$@\""), "sh"])
        .arg(take.get_program())
        .args(take.get_args())
        .current_dir(&store.folder)
        .output()
        .unwrap()
}

/// Checks that each of `keys` is either a whole line or still due, and never both.
fn assert_accounted_for(store: &Fixture, printed: &str, keys: &[String]) {
    let whole = printed
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'));
    let left = store.list().into_iter().map(|row| {
        assert!(row["state"] == "waiting" && row["attempts"] == 0, "{row}");
        row["key"].as_str().unwrap().to_owned()
    });
    assert!(Vec::from_iter(whole.map(key_of).chain(left)) == keys);
}

#[test]
fn an_output_that_would_swallow_lines_is_refused() {
    let store = Fixture::sqlite();
    let keys = store.put_due(3, b"");
    for (script, reason) in [
        ("take >&-", "is closed"),
        ("take --follow <&- >&-", "is closed"),
        ("take 1</dev/null", "only for reading"),
        (": >lines; take 1<lines", "only for reading"),
    ] {
        let output = in_shell(&store, script);
        assert_eq!(output.status.code(), Some(1), "{script}");
        assert!(text(output.stderr).contains(reason), "{script}");
        assert_accounted_for(&store, "", &keys);
    }
}

#[test]
fn discarding_on_purpose_works_with_a_warning() {
    let store = Fixture::sqlite();
    store.put_due(3, b"");
    let output = in_shell(&store, "take >/dev/null");
    assert!(output.status.success());
    assert!(text(output.stderr).contains("is discarded"));
    assert!(store.list().is_empty());
}

#[test]
fn a_file_that_fills_in_the_middle_of_a_write_keeps_only_its_whole_lines() {
    const BLOCKS: usize = 16_384;
    const FULL_BUT_FOR: usize = 10_000;
    let store = Fixture::sqlite();
    let keys = store.put_due(1_000, b"");
    // The limit holds for the store's files too, so the output starts close to it.
    let (path, start) = (
        store.folder.path().join("lines"),
        BLOCKS * 512 - FULL_BUT_FOR,
    );
    File::create(&path).unwrap().set_len(start as u64).unwrap();
    let output = in_shell(
        &store,
        &format!("trap '' XFSZ; ulimit -f {BLOCKS}; take >>lines"),
    );
    assert!(text(output.stderr).contains("cannot write to standard output"));
    let printed = text(fs::read(path).unwrap().split_off(start));
    assert_eq!(printed.len(), FULL_BUT_FOR);
    assert_accounted_for(&store, &printed, &keys);
}

#[test]
fn a_reader_that_stalls_holds_few_claims_and_a_signal_frees_those() {
    let store = Fixture::sqlite();
    let keys = store.put_due(5_000, &[b'x'; 300]);
    let mut command = store.command(&["take", "--follow", "--lease", "1h"]);
    let mut process = Process(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut reader = BufReader::new(process.0.stdout.take().unwrap());
    let mut printed = String::new();
    for _ in 0..1_500 {
        reader.read_line(&mut printed).unwrap();
    }
    let began = Instant::now();
    let claimed = || {
        store
            .list()
            .iter()
            .filter(|row| row["state"] == "claimed")
            .count()
    };
    while !(1..=16).contains(&claimed()) {
        assert!(began.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(50));
    }
    process.ends_cleanly_on(Signal::TERM);
    reader.read_to_string(&mut printed).unwrap();
    assert_accounted_for(&store, &printed, &keys);
}

#[test]
fn a_reader_that_keeps_pausing_gets_each_line_once_and_in_order() {
    let store = Fixture::sqlite();
    let keys = store.put_due(3_000, &[b'x'; 300]);
    let mut command = store.command(&["take"]);
    let mut process = Process(command.stdout(Stdio::piped()).spawn().unwrap());
    let lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
    let read = lines.enumerate().map(|(number, line)| {
        if number % 1_000 == 500 {
            thread::sleep(Duration::from_millis(350));
        }
        key_of(&line.unwrap())
    });
    assert!(Vec::from_iter(read) == keys);
    assert!(process.0.wait().unwrap().success());
    assert!(store.list().is_empty());
}

#[test]
fn batches_grow_while_the_output_keeps_up() {
    let store = Fixture::sqlite();
    let keys = store.put_due(8_000, b"");
    assert!(in_shell(&store, "take >lines").status.success());
    let printed = fs::read_to_string(store.folder.path().join("lines")).unwrap();
    assert_accounted_for(&store, &printed, &keys);

    // Each claim takes one token, and batches of 16 would have needed 500.
    store.put_due(1, b"");
    let (queue, mut connection) = store.open();
    let token = queue.claim(&mut connection, 1).unwrap()[0].token();
    assert!(token < 250, "{token}");
}
