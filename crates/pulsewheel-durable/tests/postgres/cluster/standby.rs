//! A primary and its streaming standby.

use super::{Cluster, SUPERUSER, eventually, url};

/// The primary confirms a commit only once the standby has it, so a promotion loses none.
pub(crate) struct Pair {
    pub(crate) primary: Cluster,
    pub(crate) standby: Cluster,
}

impl Pair {
    /// The standby begins as a copy of what `primary` holds now, with the usual settings.
    pub(crate) fn around(primary: Cluster) -> Pair {
        let (standby, source) = (Cluster::without_data(), primary.url());
        let options = "--checkpoint fast --no-sync --no-manifest";
        standby.must_run("pg_basebackup", &format!("--dbname {source} {options}"));
        standby.write("data/standby.signal", "");
        let standby = standby.start_on_a_free_port(&format!("primary_conninfo = '{source}'"));

        let mut client = primary.client();
        let wait_for_standby = "ALTER SYSTEM SET synchronous_standby_names = '*'";
        client.batch_execute(wait_for_standby).unwrap();
        client.batch_execute("SELECT pg_reload_conf()").unwrap();
        eventually("the standby is synchronous", || {
            let synchronous = "SELECT FROM pg_stat_replication WHERE sync_state = 'sync'";
            client.query_opt(synchronous, &[]).unwrap().is_some()
        });
        Pair { primary, standby }
    }

    /// It names the standby first, and asks for whichever is the primary.
    pub(crate) fn url(&self) -> String {
        let ports = [self.standby.port, self.primary.port];
        let both = url(SUPERUSER, &ports, "postgres");
        format!("{both}?target_session_attrs=primary")
    }

    /// It names the primary first, and takes whichever answers.
    pub(crate) fn plain_url(&self) -> String {
        let ports = [self.primary.port, self.standby.port];
        url(SUPERUSER, &ports, "postgres")
    }

    /// Crashes the primary for good, and promotes the standby.
    pub(crate) fn fail_over(&self) {
        self.primary.crash();
        self.standby.must_run("pg_ctl", "promote");
    }
}
