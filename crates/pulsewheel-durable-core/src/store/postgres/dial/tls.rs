//! TLS for PostgreSQL, with the meanings that `psql` gives to `sslmode` and `sslrootcert`.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::Error;

/// Takes the options that the driver does not know out of a URL, and makes a connector from them.
pub(super) fn configure(url: &str) -> Result<(String, MakeRustlsConnect), Error> {
    let (server, query) = url.split_once('?').unwrap_or((url, ""));
    let (mut verifies, mut root_file, mut options) = (false, None, Vec::new());
    for option in query.split('&').filter(|option| !option.is_empty()) {
        match option.split_once('=') {
            Some(("sslrootcert", file)) => {
                root_file = Some(percent_decode_str(file).decode_utf8_lossy())
            }
            Some(("sslmode", "verify-ca" | "verify-full")) => {
                verifies = true;
                options.push("sslmode=require");
            }
            Some(("sslmode", mode)) if !matches!(mode, "disable" | "prefer" | "require") => {
                // Not quoted back, as a stray `?` can make part of a password look like an option.
                return Err(Error::Invalid(
                    "sslmode must be disable, prefer, require, verify-ca or verify-full".into(),
                ));
            }
            _ => options.push(option),
        }
    }
    if root_file.as_deref() == Some("system") {
        if options.contains(&"sslmode=disable") || options.contains(&"sslmode=prefer") {
            return Err(Error::Invalid(
                "sslrootcert=system needs sslmode=verify-full".into(),
            ));
        }
        options.push("sslmode=require");
    }

    #[expect(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and builds in a fraction of the time"
    )]
    let provider = Arc::new(crypto::ring::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(Error::database)?;
    let builder = if verifies || root_file.is_some() {
        builder.with_root_certificates(roots(root_file.as_deref())?)
    } else {
        builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(AnyCertificate(algorithms)))
    };
    let url = if options.is_empty() {
        server.into()
    } else {
        format!("{server}?{}", options.join("&"))
    };
    Ok((url, MakeRustlsConnect::new(builder.with_no_client_auth())))
}

fn roots(file: Option<&str>) -> Result<RootCertStore, Error> {
    let certificates = match file {
        None | Some("system") => rustls_native_certs::load_native_certs().certs,
        Some(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .map_err(|error| {
                Error::Invalid(format!("cannot read sslrootcert {file:?}: {error}"))
            })?,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    if roots.is_empty() {
        return Err(Error::Invalid(
            "no root certificate was found; give a PEM file as sslrootcert".into(),
        ));
    }
    Ok(roots)
}

/// For `prefer` and `require`, which encrypt but do not ask who the server is.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
