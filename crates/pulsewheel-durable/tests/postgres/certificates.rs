//! What we make of certificates and of libpq's options for TLS, checked against `psql`.

use std::fs;

use crate::openssl::{AUTHORITY, ED25519, Openssl, P256, P384, RSA};
use crate::user::{Expected, User, Variables};
use crate::*;

const HOST: &str = "db.game.test";
const CHANNEL: &str = "SELECT concat(coalesce(version, 'clear'), client_dn) FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
const ENCRYPTED: Expected = Ok("TLSv1.3");
const CLEAR: Expected = Ok("clear");
const WRONG_NAME: Expected = Err("not valid for name");
const UNTRUSTED: Expected = Err("no trusted authority issued it");

/// A server that can change its certificate, an authority called `root`, and a user.
struct Bench {
    admin: Store,
    cluster: Cluster,
    openssl: Openssl,
    user: User,
}

impl Bench {
    fn new() -> Bench {
        let (cluster, openssl) = (Cluster::start(), Openssl::new());
        openssl.root("root", RSA, "root");
        Bench {
            admin: cluster.open(),
            cluster,
            openssl,
            user: User::asking(CHANNEL),
        }
    }

    /// Serves a certificate of version 1 for [`HOST`], from `root`.
    fn serving() -> Bench {
        let mut bench = Bench::new();
        bench.openssl.issue("server", HOST, "root", "");
        bench.serve("server.crt");
        bench
    }

    /// `chain` starts with the server's own certificate.
    fn serve(&mut self, chain: &str) {
        let (name, _) = chain.split_once('.').unwrap();
        let key = self.openssl.read(&format!("{name}.key"));
        self.cluster.write("data/server.key", &key);
        self.cluster
            .write("data/server.crt", &self.openssl.read(chain));
        self.set("ssl = on");
    }

    fn admit(&mut self, rules: &str) {
        self.cluster.write("data/pg_hba.conf", rules);
        self.reload();
    }

    fn set(&mut self, setting: &str) {
        script(&mut self.admin, &format!("ALTER SYSTEM SET {setting}"));
        self.reload();
    }

    fn reload(&mut self) {
        let loaded = "SELECT (extract(epoch FROM pg_conf_load_time()) * 1e6)::bigint";
        let before = number(&mut self.admin, loaded);
        script(&mut self.admin, "SELECT pg_reload_conf()");
        eventually("the server reloads", || {
            number(&mut self.admin, loaded) != before
        });
    }

    /// The server goes by `host`. A `$` in `options` stands for the folder of certificates.
    fn url(&self, host: &str, options: &str) -> String {
        let url = self
            .cluster
            .url()
            .replace("@127.0.0.1", &format!("@{host}"));
        let options = options.replace('$', &self.openssl.path(""));
        format!("{url}?hostaddr=127.0.0.1&{options}")
    }

    #[track_caller]
    fn both_get(&self, options: &str, expected: Expected<'_>) {
        self.both_get_with(&[], options, expected);
    }

    #[track_caller]
    fn both_get_with(&self, variables: Variables<'_>, options: &str, expected: Expected<'_>) {
        self.user
            .both_get(&self.url(HOST, options), variables, expected);
    }

    #[track_caller]
    fn differ(&self, options: &str, ours: Expected<'_>, psql: Option<&str>) {
        let url = self.url(HOST, options);
        self.user.we_get(&url, &[], ours);
        self.user.psql_gets(&url, &[], psql);
    }

    /// Tries the certificate in each mode that looks at it.
    #[track_caller]
    fn judge(&mut self, chain: &str, roots: &str, verdict: Expected<'_>) {
        self.serve(chain);
        let file = chain.replace(' ', "+") + ".roots";
        self.openssl.write(&file, &self.openssl.read(roots));
        self.both_get("sslmode=require", ENCRYPTED);
        for mode in ["require", "verify-ca", "verify-full"] {
            self.both_get(&format!("sslmode={mode}&sslrootcert=${file}"), verdict);
        }
        self.differ(
            &format!("sslmode=prefer&sslrootcert=${file}"),
            verdict,
            verdict.or(CLEAR).ok(),
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn the_manuals_three_recipes_work_with_each_kind_of_key_and_protocol() {
    let mut bench = Bench::new();
    let openssl = &bench.openssl;
    openssl.root("alone", RSA, HOST);
    openssl.pinned("pinned", HOST);
    openssl.request("under-root", RSA, HOST);
    openssl.sign("under-root", "root", "", "");
    openssl.issue("middle", "middle", "root", AUTHORITY);
    openssl.issue("under-middle", HOST, "middle", "");
    openssl.request("p384", P384, HOST);
    openssl.sign("p384", "middle", "", "-sha384");
    openssl.request("edwards", ED25519, HOST);
    openssl.sign("edwards", "root", "", "-sha512");
    openssl.request("pss", P256, HOST);
    let pss = "-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest";
    openssl.sign(
        "pss",
        "root",
        "certificatePolicies = critical, 1.2.3.4",
        pss,
    );

    for (chain, root) in [
        ("alone.crt", "alone.crt"),
        ("pinned.crt", "pinned.crt"),
        ("under-root.crt", "root.crt"),
        ("under-middle.crt middle.crt", "root.crt"),
        ("p384.crt middle.crt root.crt", "root.crt"),
        ("edwards.crt", "root.crt"),
        ("pss.crt", "root.crt"),
    ] {
        bench.judge(chain, root, ENCRYPTED);
        bench.both_get("", ENCRYPTED);
        for version in ["TLSv1.2", "TLSv1.3"] {
            let options =
                format!("sslmode=verify-full&sslrootcert=${root}&channel_binding=require");
            bench.both_get(
                &format!("{options}&ssl_max_protocol_version={version}"),
                Ok(version),
            );
        }
    }
    bench.judge("under-middle.crt", "root.crt middle.crt", ENCRYPTED);
    bench.differ(
        "sslmode=verify-full&sslrootcert=$middle.crt",
        ENCRYPTED,
        None,
    );
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_bad_certificate_is_refused_whenever_there_is_a_root_to_check_it_by() {
    let mut bench = Bench::new();
    let openssl = &bench.openssl;
    openssl.root("alone", P256, HOST);
    openssl.root("namesake", P256, HOST);
    openssl.issue("leaf", HOST, "root", "");
    openssl.issue("altered", "xx.game.test", "root", "");
    openssl.alter("altered", "xx.game.test", HOST);
    for (name, start, end) in [("expired", 2001, 2002), ("early", 2101, 2102)] {
        openssl.request(name, P256, HOST);
        let dates = format!("-startdate {start}0101000000Z -enddate {end}0101000000Z");
        openssl.as_authority(
            "root",
            &[&format!("-in {name}.csr -out {name}.crt {dates}")],
        );
    }
    openssl.issue("old-leaf", "other.game.test", "root", "");
    openssl.issue("under-old-leaf", HOST, "old-leaf", "");
    openssl.issue(
        "new-leaf",
        "other.game.test",
        "root",
        "basicConstraints = CA:FALSE",
    );
    openssl.issue("under-new-leaf", HOST, "new-leaf", "");
    openssl.issue(
        "not-for-signing",
        "middle",
        "root",
        &format!("{AUTHORITY}\nkeyUsage = digitalSignature"),
    );
    openssl.issue("under-not-for-signing", HOST, "not-for-signing", "");
    openssl.pinned("pinned", "other.game.test");
    openssl.issue("under-pinned", HOST, "pinned", "");
    openssl.issue("client", HOST, "root", "extendedKeyUsage = clientAuth");
    openssl.issue("strange", HOST, "root", "1.2.3.4 = critical, ASN1:NULL");

    for (chain, root, why) in [
        ("alone.crt", "root.crt", "no trusted authority"),
        ("leaf.crt root.crt", "alone.crt", "no trusted authority"),
        (
            "namesake.crt",
            "alone.crt",
            "signature or an issuer's is wrong",
        ),
        (
            "altered.crt",
            "root.crt",
            "signature or an issuer's is wrong",
        ),
        ("expired.crt", "root.crt", "has expired"),
        ("early.crt", "root.crt", "not valid yet"),
        (
            "under-old-leaf.crt old-leaf.crt",
            "root.crt",
            "invalid peer certificate",
        ),
        (
            "under-new-leaf.crt new-leaf.crt",
            "root.crt",
            "not an authority",
        ),
        (
            "under-not-for-signing.crt not-for-signing.crt",
            "root.crt",
            "no trusted authority",
        ),
        ("under-pinned.crt", "pinned.crt", "no trusted authority"),
        (
            "under-old-leaf.crt",
            "old-leaf.crt root.crt",
            "no trusted authority",
        ),
        ("client.crt", "root.crt", "not meant for a server"),
        ("strange.crt", "root.crt", "UnsupportedCriticalExtension"),
    ] {
        bench.judge(chain, root, Err(why));
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn only_verify_full_checks_the_name_and_by_libpqs_rules() {
    let mut bench = Bench::new();
    // The common name, the alternative names, hosts that fit, and hosts that do not.
    let cases: [(_, _, &[_], &[_]); 9] = [
        (
            HOST,
            "",
            &["DB.Game.test"],
            &["game.test", "db.game.test.org", "127.0.0.1"],
        ),
        (
            "*.game.test",
            "",
            &[HOST],
            &["game.test", "a.db.game.test", "dbgame.test"],
        ),
        ("d*.game.test", "", &[], &[HOST]),
        ("127.0.0.1", "", &["127.0.0.1"], &["127.0.0.2"]),
        (
            HOST,
            "DNS:a.test, DNS:*.b.test",
            &["a.test", "x.b.test"],
            &[HOST, "b.test"],
        ),
        (
            HOST,
            "IP:127.0.0.1, IP:::1",
            &[HOST, "127.0.0.1", "[0::1]"],
            &["127.0.0.2"],
        ),
        ("127.0.0.1", "IP:127.0.0.2", &["127.0.0.2"], &["127.0.0.1"]),
        (
            "127.0.0.1",
            "DNS:127.0.0.2",
            &["127.0.0.1", "127.0.0.2"],
            &["127.0.0.3"],
        ),
        ("my_db", "email:admin@game.test", &["my_db"], &["game.test"]),
    ];
    for (common_name, others, fitting, unfitting) in cases {
        let extension = match others {
            "" => String::new(),
            _ => format!("subjectAltName = {others}"),
        };
        bench
            .openssl
            .issue("server", common_name, "root", &extension);
        bench.serve("server.crt");
        for (hosts, verdict) in [(fitting, ENCRYPTED), (unfitting, WRONG_NAME)] {
            for host in hosts {
                let url = bench.url(host, "sslmode=verify-full&sslrootcert=$root.crt");
                bench.user.both_get(&url, &[], verdict);
            }
        }
    }
    bench.both_get("sslmode=verify-ca&sslrootcert=$root.crt", ENCRYPTED);
    bench.both_get("sslmode=require&sslrootcert=$root.crt", ENCRYPTED);

    let limited = format!("{AUTHORITY}\nnameConstraints = critical, permitted;DNS:game.test");
    bench.openssl.issue("limited", "limited", "root", &limited);
    for (host, verdict) in [(HOST, ENCRYPTED), ("db.other.test", Err("may not vouch"))] {
        bench.openssl.issue("server", host, "limited", "");
        bench.serve("server.crt limited.crt");
        let url = bench.url(host, "sslmode=verify-full&sslrootcert=$root.crt");
        bench.user.both_get(&url, &[], verdict);
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn revocation_lists_of_both_versions_are_heeded_for_the_whole_chain() {
    let mut bench = Bench::new();
    let openssl = &bench.openssl;
    openssl.issue("middle", "middle", "root", AUTHORITY);
    openssl.issue("server", HOST, "middle", "");
    openssl.root("namesake", P256, "middle");
    let past = "-crl_lastupdate 20010101000000Z -crl_nextupdate 20020101000000Z";
    openssl.as_authority(
        "root",
        &[
            "-gencrl -out root-none",
            "-revoke middle.crt",
            "-gencrl -out root-middle",
        ],
    );
    openssl.as_authority("namesake", &["-gencrl -out namesake-none"]);
    openssl.as_authority(
        "middle",
        &[
            "-gencrl -out none",
            &format!("-gencrl {past} -out stale"),
            "-revoke server.crt",
            "-gencrl -out server-v1",
            "-gencrl -crlexts list -out server-v2",
        ],
    );
    openssl.write("both.crt", &openssl.read("root.crt middle.crt"));
    bench.serve("server.crt middle.crt");

    let openssl = &bench.openssl;
    for (lists, verdict) in [
        ("root-none none", ENCRYPTED),
        ("root-none stale none", ENCRYPTED),
        ("root-none server-v1", Err("is revoked")),
        ("root-none server-v2", Err("is revoked")),
        ("root-middle none", Err("is revoked")),
        ("root-none stale", Err("list has expired")),
        ("root-none namesake-none", Err("list's signature is wrong")),
        ("none", Err("has no revocation list")),
    ] {
        openssl.write("lists", &openssl.read(lists));
        bench.both_get(
            "sslmode=verify-full&sslrootcert=$root.crt&sslcrl=$lists",
            verdict,
        );
        bench.both_get(
            "sslmode=require&sslrootcert=$both.crt&sslcrl=$lists",
            verdict,
        );
    }

    let verified = "sslmode=verify-ca&sslrootcert=$root.crt";
    fs::create_dir(openssl.path("folder")).unwrap();
    openssl.write("folder/root.crl", &openssl.read("root-none"));
    for (list, verdict) in [("none", ENCRYPTED), ("server-v1", Err("is revoked"))] {
        openssl.write("folder/middle.crl", &openssl.read(list));
        openssl.run("rehash folder");
        bench.both_get(&format!("{verified}&sslcrldir=$folder"), verdict);
    }
    bench.differ(
        &format!("{verified}&sslcrl=$missing"),
        Err("cannot read sslcrl"),
        ENCRYPTED.ok(),
    );

    openssl.write("lists", &openssl.read("root-none server-v1"));
    bench.both_get_with(
        &[("PGSSLCRL", &openssl.path("lists"))],
        verified,
        Err("is revoked"),
    );
    bench
        .user
        .keep(".postgresql/root.crl", &openssl.read("lists"));
    bench.both_get(verified, Err("is revoked"));
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_client_certificate_logs_in_from_each_place_and_form_of_key() {
    const KNOWN: Expected = Ok("TLSv1.3/CN=pulsewheel");
    const MISSING: Expected = Err("requires a valid client certificate");
    let mut bench = Bench::serving();
    bench
        .cluster
        .write("data/clients.crt", &bench.openssl.read("root.crt"));
    bench.set("ssl_ca_file = 'clients.crt'");
    bench.admit("hostssl all all 127.0.0.1/32 cert");
    let (openssl, user) = (&bench.openssl, &bench.user);
    openssl.request("me", RSA, "pulsewheel");
    openssl.sign("me", "root", "", "");
    openssl.issue("middle", "middle", "root", AUTHORITY);
    openssl.issue(
        "far",
        "pulsewheel",
        "middle",
        "extendedKeyUsage = clientAuth",
    );
    openssl.root("stranger", P256, "pulsewheel");
    openssl.write("chain.crt", &openssl.read("far.crt middle.crt"));
    openssl.write("both.crt", &openssl.read("root.crt middle.crt"));
    for (file, form) in [
        ("old", "-traditional"),
        ("der", "-outform DER"),
        ("aes", "-aes256 -passout pass:sesame"),
        ("des", "-des3 -passout pass:sesame"),
        ("old-aes", "-traditional -aes256 -passout pass:sesame"),
    ] {
        openssl.run(&format!("pkey -in me.key {form} -out {file}.key"));
    }

    for file in ["root.crt", "me.crt", "me.key", "aes.key"] {
        let text = openssl.read(file).replace('\n', "\r\n");
        openssl.write(&format!("notepad-{file}"), &format!("\u{feff}{text}\r\n"));
    }
    for key in ["me", "aes"] {
        let files = format!(
            "sslrootcert=$notepad-root.crt&sslcert=$notepad-me.crt&sslkey=$notepad-{key}.key"
        );
        user.we_get(
            &bench.url(HOST, &format!("{files}&sslpassword=sesame")),
            &[],
            KNOWN,
        );
    }

    for (options, verdict) in [
        ("", MISSING),
        ("sslcert=$me.crt&sslkey=$me.key", KNOWN),
        (
            "sslcert=$me.crt&sslkey=$me.key&ssl_max_protocol_version=TLSv1.2",
            Ok("TLSv1.2/CN=pulsewheel"),
        ),
        ("sslcert=$me.crt&sslkey=$old.key", KNOWN),
        ("sslcert=$me.crt&sslkey=$der.key", KNOWN),
        ("sslcert=$me.crt&sslkey=$aes.key&sslpassword=sesame", KNOWN),
        ("sslcert=$me.crt&sslkey=$des.key&sslpassword=sesame", KNOWN),
        ("sslcert=$chain.crt&sslkey=$far.key", KNOWN),
        (
            "sslcert=$far.crt&sslkey=$far.key&sslrootcert=$both.crt",
            KNOWN,
        ),
        (
            "sslcert=$me.crt&sslkey=$aes.key&sslpassword=barley",
            Err("does not decrypt"),
        ),
        ("sslcert=$me.crt&sslkey=$far.key", Err("is not the key of")),
        (
            "sslcert=$me.crt&sslkey=$me.crt",
            Err("holds no private key"),
        ),
        ("sslcert=$me.crt", Err("give it as sslkey")),
        (
            "sslcert=$stranger.crt&sslkey=$stranger.key",
            Err("database error"),
        ),
    ] {
        bench.both_get(options, verdict);
    }
    let old = "sslcert=$me.crt&sslkey=$old-aes.key&sslpassword=sesame";
    bench.differ(old, Err("openssl pkcs8 -topk8"), KNOWN.ok());
    let locked = bench.url(HOST, "sslcert=$me.crt&sslkey=$aes.key");
    user.we_get(&locked, &[], Err("give its password as sslpassword"));

    let (certificate, key) = (openssl.path("me.crt"), openssl.path("me.key"));
    bench.both_get_with(
        &[("PGSSLCERT", &certificate), ("PGSSLKEY", &key)],
        "",
        KNOWN,
    );
    user.keep(".postgresql/postgresql.crt", &openssl.read("stranger.crt"));
    user.keep(".postgresql/postgresql.key", &openssl.read("stranger.key"));
    user.we_get(&bench.url(HOST, "sslmode=require"), &[], MISSING);
    user.keep(".postgresql/postgresql.crt", &openssl.read("me.crt"));
    user.we_get(&bench.url(HOST, ""), &[], MISSING);
    user.keep(".postgresql/postgresql.key", &openssl.read("me.key"));
    bench.both_get("", KNOWN);
    user.we_get(&bench.url(HOST, "sslcertmode=disable"), &[], MISSING);
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn variables_and_the_home_folder_count_where_the_url_is_silent() {
    const NO_TLS: Expected = Err("does not support TLS");
    let mut bench = Bench::new();
    bench.openssl.root("other", P256, "other");
    let (root, other) = (
        &bench.openssl.path("root.crt"),
        &bench.openssl.path("other.crt"),
    );
    bench.both_get_with(
        &[("PGSSLMODE", "verify-full"), ("PGSSLROOTCERT", root)],
        "",
        NO_TLS,
    );
    bench.both_get_with(&[("PGSSLMODE", "require")], "sslmode=prefer", CLEAR);
    bench.both_get_with(&[("PGREQUIRESSL", "1")], "", NO_TLS);
    bench.both_get_with(&[("PGREQUIRESSL", "1"), ("PGSSLMODE", "prefer")], "", CLEAR);
    bench.both_get_with(&[("PGSSLMODE", "disable")], "requiressl=1", NO_TLS);
    bench.both_get("ssl=true", NO_TLS);
    bench.both_get_with(
        &[("PGCHANNELBINDING", "require")],
        "",
        Err("channel binding"),
    );

    bench.openssl.issue("server", HOST, "root", "");
    bench.serve("server.crt");
    let wrong_root: Variables = &[("PGSSLMODE", "verify-full"), ("PGSSLROOTCERT", other)];
    bench.both_get_with(wrong_root, "", UNTRUSTED);
    bench.both_get_with(wrong_root, "sslrootcert=$root.crt", ENCRYPTED);
    bench.both_get_with(wrong_root, "sslmode=require&sslrootcert=", ENCRYPTED);
    bench.both_get_with(&[("PGSSLMODE", "disable")], "", CLEAR);
    bench.both_get_with(&[("PGSSLMAXPROTOCOLVERSION", "TLSv1.2")], "", Ok("TLSv1.2"));

    // The system's roots always need the right name.
    let (user, system): (_, Variables) = (&bench.user, &[("SSL_CERT_FILE", root)]);
    for options in [
        "sslmode=verify-ca",
        "sslmode=verify-full",
        "sslrootcert=system",
    ] {
        user.we_get(&bench.url(HOST, options), system, ENCRYPTED);
        user.we_get(&bench.url("other.test", options), system, WRONG_NAME);
    }
    let variables = [("SSL_CERT_FILE", &**root), ("PGSSLMODE", "disable")];
    user.we_get(
        &bench.url(HOST, "sslrootcert=system"),
        &variables,
        ENCRYPTED,
    );

    user.keep(".postgresql/root.crt", &bench.openssl.read("root.crt"));
    bench.both_get("sslmode=verify-full", ENCRYPTED);
    user.both_get(
        &bench.url("other.test", "sslmode=verify-ca"),
        &[],
        ENCRYPTED,
    );
    user.both_get(
        &bench.url("other.test", "sslmode=verify-full"),
        &[],
        WRONG_NAME,
    );
    user.keep(".postgresql/root.crt", &bench.openssl.read("other.crt"));
    bench.both_get("sslmode=verify-ca", UNTRUSTED);
    bench.differ("sslmode=require", ENCRYPTED, None);
    user.we_get(&bench.url(HOST, "sslmode=verify-full"), system, ENCRYPTED);

    bench.set("ssl_max_protocol_version = 'TLSv1.2'");
    let newest: Variables = &[("PGSSLMINPROTOCOLVERSION", "TLSv1.3")];
    bench.both_get_with(
        newest,
        "sslmode=require&sslrootcert=$root.crt",
        Err("ProtocolVersion"),
    );
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn allow_and_prefer_try_the_other_way_when_the_first_is_refused() {
    const REFUSED: Expected = Err("no pg_hba.conf entry");
    let mut bench = Bench::serving();
    for (kind, verdicts) in [
        ("host", [CLEAR, CLEAR, ENCRYPTED, ENCRYPTED]),
        ("hostssl", [REFUSED, ENCRYPTED, ENCRYPTED, ENCRYPTED]),
        ("hostnossl", [CLEAR, CLEAR, CLEAR, REFUSED]),
    ] {
        bench.admit(&format!("{kind} all all 127.0.0.1/32 scram-sha-256"));
        for (mode, verdict) in ["disable", "allow", "prefer", "require"]
            .iter()
            .zip(verdicts)
        {
            bench.both_get(&format!("sslmode={mode}"), verdict);
        }
    }
    bench.set("ssl_max_protocol_version = 'TLSv1.2'");
    bench.both_get("ssl_min_protocol_version=TLSv1.3", CLEAR);

    bench.admit("host all all 127.0.0.1/32 password");
    bench.user.we_get(
        &bench.url(HOST, "password=wrong"),
        &[],
        Err("password authentication failed"),
    );
    let failures = bench
        .cluster
        .log()
        .matches("password authentication failed")
        .count();
    assert_eq!(failures, 1, "a wrong password was sent again in clear");

    bench.openssl.root(
        "p521",
        "-algorithm EC -pkeyopt ec_paramgen_curve:P-521",
        HOST,
    );
    bench.serve("p521.crt");
    bench.differ("sslmode=prefer", Err("HandshakeFailure"), Some("TLSv1.2"));
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn reconnecting_reads_renewed_files_and_outlives_lost_ones() {
    let mut bench = Bench::serving();
    let mut store =
        Store::open(&bench.url(HOST, "sslmode=verify-full&sslrootcert=$root.crt")).unwrap();
    let mut reconnect = || {
        hang_up(&mut store);
        eventually("it reconnects", || {
            (store.postgres()).is_ok_and(|client| client.batch_execute("SELECT").is_ok())
        });
    };
    bench.openssl.root("root", P256, "renewed");
    bench.openssl.issue("server", HOST, "root", "");
    bench.serve("server.crt");
    reconnect();
    fs::remove_file(bench.openssl.path("root.crt")).unwrap();
    reconnect();
}
