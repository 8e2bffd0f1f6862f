//! Each `sslmode`, against servers with and without a certificate from an authority made on the spot.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::cluster::PASSWORD;
use crate::*;

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut parameters = CertificateParams::default();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap()
}

/// Also returns the path of its authority's certificate.
pub(crate) fn cluster_with_tls() -> (Cluster, String) {
    let (authority, key) = (authority("ours"), KeyPair::generate().unwrap());
    let parameters = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let certificate = parameters.signed_by(&key, &authority).unwrap();
    let files = [
        ("server.crt", &*certificate.pem()),
        ("server.key", &*key.serialize_pem()),
    ];
    let cluster = Cluster::start_with("ssl = on", &files);
    let root = cluster.write("our root.pem", &authority.pem());
    (cluster, root.replace(' ', "%20"))
}

/// By the server's own account.
fn is_encrypted(store: &mut Store) -> bool {
    let query = "SELECT count(*) FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl";
    number(store, query) == 1
}

#[track_caller]
fn assert_refused(url: &str, why: &str) {
    let error = Store::open(url).unwrap_err();
    assert!(error.to_string().contains(why), "{error}");
    assert!(!format!("{error} {error:?}").contains(PASSWORD), "{error}");
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn each_mode_encrypts_as_it_says_and_does_so_again_on_reconnecting() {
    let (cluster, root) = cluster_with_tls();
    let modes = [
        ("?sslmode=disable".to_owned(), false),
        (String::new(), true),
        ("?sslmode=require".to_owned(), true),
        ("?sslmode=require&channel_binding=require".to_owned(), true),
        (format!("?sslmode=require&sslrootcert={root}"), true),
        (format!("?sslmode=verify-ca&sslrootcert={root}"), true),
        (format!("?sslrootcert={root}&sslmode=verify-full"), true),
    ];
    for (options, encrypts) in modes {
        let mut store = Store::open(&(cluster.url() + &options)).unwrap();
        assert_eq!(is_encrypted(&mut store), encrypts, "{options}");

        hang_up(&mut store);
        let deadline = due_now(format!("key{}", options.len()));
        eventually("it reconnects", || {
            let put = Queue::default().put(&mut store, &deadline, IfExists::Replace);
            put.is_ok()
        });
        assert_eq!(is_encrypted(&mut store), encrypts, "{options}");
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_wrong_authority_name_or_password_is_refused() {
    let (cluster, root) = cluster_with_tls();
    let url = cluster.url();
    let wrong = cluster.write("wrong.pem", &authority("theirs").pem());
    for mode in ["prefer", "require", "verify-ca", "verify-full"] {
        let url = format!("{url}?sslmode={mode}&sslrootcert={wrong}");
        assert_refused(&url, "invalid peer certificate");
    }
    // The system's roots do not know our authority, and a bare system has none.
    assert_refused(&format!("{url}?sslmode=verify-full"), "certificate");

    let verified = format!("{url}?sslmode=verify-full&sslrootcert={root}");
    let other_name = verified.replace("@127.0.0.1", "@localhost") + "&hostaddr=127.0.0.1";
    assert_refused(&other_name, "not valid for name");
    let mistyped = verified.replace(PASSWORD, &format!("{PASSWORD}x"));
    assert_refused(&mistyped, "password authentication failed");

    let empty = cluster.write("empty.pem", "");
    assert_refused(&format!("{url}?sslrootcert={empty}"), "no root certificate");
    assert_refused(&format!("{verified}.missing"), "cannot read sslrootcert");
    assert_refused(&format!("{url}?sslmode=verify"), "sslmode must be");
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_server_without_tls_is_refused_unless_tls_is_only_preferred() {
    let cluster = Cluster::start();
    let root = cluster.write("root.pem", &authority("ours").pem());
    for options in [
        "sslmode=require".to_owned(),
        "sslrootcert=system".to_owned(),
        format!("sslmode=verify-ca&sslrootcert={root}"),
        format!("sslmode=verify-full&sslrootcert={root}"),
    ] {
        let url = format!("{}?{options}", cluster.url());
        assert_refused(&url, "server does not support TLS");
    }
    let weak = format!("{}?sslmode=prefer&sslrootcert=system", cluster.url());
    assert_refused(&weak, "needs sslmode=verify-full");
    assert!(!is_encrypted(&mut cluster.open()));
}
