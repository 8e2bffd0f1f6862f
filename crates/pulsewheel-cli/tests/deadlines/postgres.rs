//! Every command on PostgreSQL: directly, through a pooler, and while a standby takes over.

use rustix::process::Signal;

use crate::cluster::{Cluster, Pair, Pooler, eventually};
use crate::{Fixture, key_of};

impl Fixture {
    pub(crate) fn at(address: String) -> Fixture {
        Fixture {
            address,
            ..Fixture::sqlite()
        }
    }
}

/// `cut_off` breaks the connection of a `take --follow`.
fn the_commands_work_and_follow_reconnects(store: &Fixture, cut_off: impl FnOnce()) {
    store.run(&["add", "ban", "--at", "2131-05-17T20:00:00+02:00"]);
    store.run(&["add", "ban", "--in", "0s", "--keep"]);
    assert_eq!(store.list()[0]["due"], "2131-05-17T18:00:00Z");
    store.run(&["cancel", "ban"]);
    assert!(store.refusal(&["cancel", "ban"]).contains("no deadline"));

    store.run(&["add", "mail", "--in", "0s"]);
    store.bury("no such player");
    assert!(store.run(&["list", "--dead"]).contains("no such player"));
    store.run(&["retry", "mail"]);
    assert_eq!(key_of(&store.run(&["take"])), "mail");

    store.run(&["add", "before", "--in", "0s"]);
    let mut follower = store.follow();
    assert_eq!(follower.next_key(), "before");
    eventually("it is acknowledged", || store.list().is_empty());
    cut_off();
    follower.says("waiting for the store");
    follower.says("the store is back");
    store.run(&["add", "after", "--in", "0s"]);
    assert_eq!(follower.next_key(), "after");
    follower.process.ends_cleanly_on(Signal::TERM);
    assert!(store.list().is_empty());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_commands_work_on_postgres_and_follow_reconnects() {
    let url = std::env::var("PULSEWHEEL_TEST_POSTGRES")
        .expect("PULSEWHEEL_TEST_POSTGRES must hold a URL");
    let name = format!("command-{:x}", fastrand::u64(..));
    let separator = if url.contains('?') { '&' } else { '?' };
    let store = Fixture {
        address: format!("{url}{separator}application_name={name}"),
        queue_name: name.clone(),
        ..Fixture::sqlite()
    };
    the_commands_work_and_follow_reconnects(&store, || {
        let cut_off = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                       WHERE application_name = $1 AND pid <> pg_backend_pid()";
        store
            .open()
            .1
            .postgres()
            .unwrap()
            .execute(cut_off, &[&name])
            .unwrap();
    });
}

#[test]
#[ignore = "needs PostgreSQL's server programs and PgBouncer"]
fn the_commands_work_through_a_pooler_and_follow_reconnects() {
    let cluster = Cluster::start();
    let pooler = Pooler::start(&cluster, 1);
    the_commands_work_and_follow_reconnects(&Fixture::at(pooler.url()), || {
        pooler.drop_clients();
    });
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn the_commands_work_on_two_hosts_and_follow_finds_the_promoted_standby() {
    let pair = Pair::around(Cluster::start());
    the_commands_work_and_follow_reconnects(&Fixture::at(pair.url()), || pair.fail_over());
}
