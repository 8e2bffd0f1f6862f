//! A role that may use our tables, but neither make nor alter them.

use crate::cluster::PASSWORD;
use crate::drill::make_every_call;
use crate::*;

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_role_that_cannot_create_is_told_what_to_run_and_then_does_everything() {
    let cluster = Cluster::start();
    let mut owner = cluster.client();
    let role = format!(
        "CREATE ROLE game LOGIN PASSWORD '{PASSWORD}';
         REVOKE CREATE ON SCHEMA public FROM PUBLIC;
         REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC;
         ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO game;
         ALTER DEFAULT PRIVILEGES GRANT USAGE ON SEQUENCES TO game"
    );
    owner.batch_execute(&role).unwrap();
    let url = cluster.url_for("game", "postgres");
    let assert_is_told = || {
        let error = Store::open(&url).unwrap_err().to_string();
        assert!(error.contains("pulsewheel deadlines upgrade"), "{error}");
        assert!(!error.contains(PASSWORD), "{error}");
    };

    assert_is_told();
    let version_1 = include_str!("../stores/samples/v1.postgres.sql");
    owner.batch_execute(version_1).unwrap();
    assert_is_told();

    cluster.open();
    make_every_call(Store::open(&url).unwrap());
}
