//! The connection that a store lends is the driver's own, with all that that offers.

use std::thread;

use pulsewheel_durable::postgres::NoTls;
use pulsewheel_durable::postgres::error::SqlState;

use crate::*;

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_lent_connections_query_can_be_cancelled_with_and_without_tls() {
    let (cluster, _) = tls::cluster_with_tls();
    let mut watcher = cluster.open();
    for options in ["", "?sslmode=disable"] {
        let mut store = Store::open(&(cluster.url() + options)).unwrap();
        let token = store.postgres().unwrap().cancel_token();
        let query = thread::spawn(move || {
            store
                .postgres()
                .unwrap()
                .batch_execute("SELECT pg_sleep(100)")
        });
        let sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
        eventually("the query runs", || number(&mut watcher, sleepers) == 1);
        token.cancel_query(NoTls).unwrap();
        assert_eq!(
            query.join().unwrap().unwrap_err().code(),
            Some(&SqlState::QUERY_CANCELED)
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_role_that_may_connect_only_once_is_lent_that_connection() {
    let cluster = Cluster::start();
    let role = format!(
        "CREATE ROLE game LOGIN CONNECTION LIMIT 1 PASSWORD '{}' IN ROLE pg_read_all_data",
        cluster::PASSWORD
    );
    script(&mut cluster.open(), &role);
    let mut store = Store::open(&cluster.url().replace("//pulsewheel", "//game")).unwrap();
    assert_eq!(
        number(&mut store, "SELECT count(*) FROM pulsewheel_schema"),
        1
    );
}
