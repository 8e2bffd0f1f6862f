//! SIGKILL at random points loses no deadline that `add` confirmed. Nor does a crash of the server.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::thread;
use std::time::{Duration, Instant};

use pulsewheel_durable::Store;
use rustix::process::Signal;

use crate::cluster::{Cluster, Pair, Pooler, eventually};
use crate::{Fixture, key_of};

const SEED: u64 = 0x5eed;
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

/// Kills `add` and `take` so many times each. `midway` comes straight after an `add` has confirmed.
fn kills_lose_nothing(store: &Fixture, kills_of_each: usize, midway: impl FnOnce()) {
    let mut midway = Some(midway);
    let mut random = fastrand::Rng::with_seed(SEED);
    let (mut confirmed, mut printed) = (BTreeSet::new(), BTreeSet::new());
    let (mut killed_adds, mut killed_takes) = (0, 0);
    // How long a take may live, in lives of an add. It settles where about a third get to their end.
    let mut reach = 1.5;
    for round in 0.. {
        let kills = killed_adds.min(killed_takes);
        if kills >= kills_of_each {
            break;
        }
        // An add that runs to its end shows how long a process lives on this machine just now.
        let (key, began) = (format!("whole:{round}"), Instant::now());
        store.run(&["add", &key, "--in", "0s"]);
        let life = began.elapsed();
        confirmed.insert(key);
        if let Some(midway) = midway.take_if(|_| kills >= kills_of_each / 2) {
            midway();
        }

        let key = format!("cut:{round}");
        let delay = life.mul_f64(random.f64() * 1.2);
        let (lines, was_killed) = kill_after(store, &["add", &key, "--in", "0s"], delay);
        killed_adds += usize::from(was_killed);
        confirmed.extend(lines.first().map(|_| key));

        let (lines, was_killed) = kill_after(store, &TAKE, life.mul_f64(random.f64() * reach));
        reach *= if was_killed { 1.1 } else { 0.8 };
        killed_takes += usize::from(was_killed);
        printed.extend(lines.iter().map(|line| key_of(line)));
    }
    assert!(!printed.is_empty(), "every take was killed before it began");

    // The last claims must run out first. One that was cut short ten times is dead, not lost.
    let (queue, mut connection) = store.open();
    eventually("the queue is empty", || {
        queue.retry_all(&mut connection).unwrap();
        printed.extend(store.run(&TAKE).lines().map(key_of));
        store.list().is_empty()
    });

    let lost = Vec::from_iter(confirmed.difference(&printed));
    assert!(lost.is_empty(), "seed {SEED} lost {lost:?}");
}

#[test]
fn two_hundred_kills_lose_no_confirmed_deadline() {
    kills_lose_nothing(&Fixture::sqlite(), 100, || {});
}

#[test]
#[ignore = "needs PostgreSQL's server programs and PgBouncer"]
fn kills_and_a_crash_behind_a_pooler_lose_no_confirmed_deadline() {
    // Left to itself, this server confirms a commit long before it writes it.
    let cluster = Cluster::start_with("synchronous_commit = off\nwal_writer_delay = 10s", &[]);
    let pooler = Pooler::start(&cluster, 1);
    kills_lose_nothing(&Fixture::at(pooler.url()), 25, || {
        cluster.crash();
        cluster.start_again();
        eventually("the pooler is back", || Store::open(&pooler.url()).is_ok());
    });
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn kills_and_the_promotion_of_a_standby_lose_no_confirmed_deadline() {
    let pair = Pair::around(Cluster::start());
    kills_lose_nothing(&Fixture::at(pair.url()), 25, || pair.fail_over());
}
