//! Handshakes that a real server cannot show us, with a mock that only does TLS.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ServerConfig, ServerConnection, SupportedProtocolVersion};

use crate::openssl::{Openssl, P256};
use crate::*;

/// Shows `server.crt` and signs with `key`. Returns the mock's side if the handshake succeeds.
fn shake(
    openssl: &Openssl,
    key: &str,
    version: &'static SupportedProtocolVersion,
    options: &str,
) -> Option<ServerConnection> {
    #[expect(deprecated, reason = "it is the provider that the store uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[version])
        .unwrap();
    let key = PrivateKeyDer::from_pem_file(openssl.path(key)).unwrap();
    let identity = CertifiedKey::new(
        vec![CertificateDer::from_pem_file(openssl.path("server.crt")).unwrap()],
        builder
            .crypto_provider()
            .key_provider
            .load_private_key(key)
            .unwrap(),
    );
    let mut config = (builder.with_no_client_auth())
        .with_cert_resolver(Arc::new(SingleCertAndKey::from(identity)));
    config.alpn_protocols = vec![b"postgresql".into()];

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let is_direct = options.contains("direct");
    let mock = thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        if !is_direct {
            socket.read_exact(&mut [0; 8]).unwrap();
            socket.write_all(b"S").unwrap();
        }
        let mut connection = ServerConnection::new(Arc::new(config)).unwrap();
        connection
            .complete_io(&mut socket)
            .is_ok()
            .then_some(connection)
    });
    let root = openssl.path("server.crt");
    let url = format!(
        "postgres://game@db.test:{port}/game?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={root}&{options}"
    );
    let error = Store::open(&url).unwrap_err();
    assert!(matches!(error, Error::Database(_)), "{error}");
    mock.join().unwrap()
}

#[test]
#[ignore = "needs the openssl command"]
fn a_trusted_certificate_is_refused_from_a_server_that_lacks_its_key() {
    let openssl = Openssl::new();
    openssl.root("server", P256, "db.test");
    openssl.root("other", P256, "db.test");
    for version in [&TLS12, &TLS13] {
        assert!(shake(&openssl, "server.key", version, "").is_some());
        assert!(shake(&openssl, "other.key", version, "").is_none());
    }
}

#[test]
#[ignore = "needs the openssl command"]
fn the_hello_names_the_host_unless_told_not_to_and_the_protocol_when_direct() {
    let openssl = Openssl::new();
    openssl.root("server", P256, "db.test");
    for (options, host, protocol) in [
        ("", Some("db.test"), None),
        ("sslsni=0", None, None),
        (
            "sslnegotiation=direct",
            Some("db.test"),
            Some(&b"postgresql"[..]),
        ),
    ] {
        let seen = shake(&openssl, "server.key", &TLS13, options).unwrap();
        assert_eq!((seen.server_name(), seen.alpn_protocol()), (host, protocol));
    }
}
