//! SIGKILL at random points loses no deadline that `add` confirmed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::{Fixture, key_of};

const SEED: u64 = 0x5eed;
const KILLS_OF_EACH: usize = 100;
const TAKE: [&str; 3] = ["take", "--lease", "100ms"];

/// Runs a command, kills it after `delay`, and returns its whole lines and whether it was still running.
fn kill_after(store: &Fixture, args: &[&str], delay: Duration) -> (Vec<String>, bool) {
    let path = store.folder.path().join("output");
    let mut child = store
        .command(args)
        .stdout(File::create(&path).unwrap())
        .spawn()
        .unwrap();
    thread::sleep(delay);
    child.kill().unwrap();
    let status = child.wait().unwrap();
    let was_killed = status.signal() == Some(Signal::KILL.as_raw());
    assert!(was_killed || status.success(), "{args:?}: {status}");
    let output = fs::read_to_string(path).unwrap();
    let whole = output
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'));
    (whole.map(str::to_owned).collect(), was_killed)
}

#[test]
fn two_hundred_kills_lose_no_confirmed_deadline() {
    let store = Fixture::sqlite();
    let mut random = fastrand::Rng::with_seed(SEED);
    let (mut confirmed, mut printed) = (BTreeSet::new(), BTreeSet::new());
    let (mut killed_adds, mut killed_takes) = (0, 0);
    for round in 0.. {
        if killed_adds.min(killed_takes) >= KILLS_OF_EACH {
            break;
        }
        // An add that runs to its end shows how long a process lives on this machine just now.
        let (key, began) = (format!("whole:{round}"), Instant::now());
        store.run(&["add", &key, "--in", "0s"]);
        let life = began.elapsed();
        confirmed.insert(key);

        let key = format!("cut:{round}");
        let delay = life.mul_f64(random.f64() * 1.2);
        let (lines, was_killed) = kill_after(&store, &["add", &key, "--in", "0s"], delay);
        killed_adds += usize::from(was_killed);
        confirmed.extend(lines.first().map(|_| key));

        let (lines, was_killed) = kill_after(&store, &TAKE, life.mul_f64(random.f64() * 1.5));
        killed_takes += usize::from(was_killed);
        printed.extend(lines.iter().map(|line| key_of(line)));
    }
    assert!(!printed.is_empty(), "every take was killed before it began");

    // The last claims must run out first. One that was cut short ten times is dead, not lost.
    thread::sleep(Duration::from_millis(150));
    printed.extend(store.run(&TAKE).lines().map(key_of));
    for dead in store.list() {
        store.run(&["retry", dead["key"].as_str().unwrap()]);
    }
    printed.extend(store.run(&TAKE).lines().map(key_of));

    let lost = Vec::from_iter(confirmed.difference(&printed));
    assert!(lost.is_empty(), "seed {SEED} lost {lost:?}");
    assert!(store.list().is_empty());
}
