//! The verdict on a server's certificate.

use std::io;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, OtherError, SignatureScheme};
use x509_cert::der;

use super::certificate::Certificate;
use super::names::{Naming, naming};
use super::trust::{Authorities, Trust};

#[derive(Debug)]
pub(super) struct Verifier {
    pub(super) host: String,
    /// Without it, the connection is encrypted but we do not ask who the server is.
    pub(super) trust: Option<Arc<Trust>>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("it is malformed: {0}")]
    Malformed(der::Error),
    #[error("it is not valid for name {0:?}")]
    Name(String),
    #[error("{}", describe(.0))]
    Path(webpki::Error),
}

impl Verifier {
    fn check(
        &self,
        authorities: &Authorities,
        as_sent: &[u8],
        sent: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), Refusal> {
        let leaf = Certificate::parse(as_sent).map_err(Refusal::Malformed)?;
        let (implied, is_named) = match naming(&leaf, &self.host) {
            Ok(Naming::Listed) => (None, true),
            Ok(Naming::Implied(name)) => (Some(name).filter(|_| authorities.checks_name), true),
            Err(error) if authorities.checks_name => return Err(Refusal::Malformed(error)),
            Ok(Naming::Other) | Err(_) => (None, false),
        };
        let leaf = leaf.as_leaf(implied).map_err(Refusal::Malformed)?;
        authorities
            .vouch_for(as_sent, &leaf, sent, now, self.algorithms.all)
            .map_err(Refusal::Path)?;
        if !is_named {
            if authorities.checks_name {
                return Err(Refusal::Name(self.host.clone()));
            }
            tracing::warn!(host = ?self.host, "the server's certificate is for another name; only sslmode=verify-full refuses that");
        }
        Ok(())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        sent: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(trust) = &self.trust else {
            return Ok(ServerCertVerified::assertion());
        };
        let mut refusal = Refusal::Path(webpki::Error::UnknownIssuer);
        for authorities in &trust.authorities {
            match self.check(authorities, leaf, sent, now) {
                Ok(()) => return Ok(ServerCertVerified::assertion()),
                Err(why) => refusal = why,
            }
            // The system's roots get no say on what the user's have refused, as for being revoked.
            if !matches!(refusal, Refusal::Path(webpki::Error::UnknownIssuer)) {
                break;
            }
        }
        Err(refusal.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, &key_of(certificate)?, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, &key_of(certificate)?, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn key_of(certificate: &[u8]) -> Result<CertificateDer<'static>, Refusal> {
    (Certificate::parse(certificate).and_then(|parsed| parsed.for_its_key()))
        .map_err(Refusal::Malformed)
}

impl From<Refusal> for rustls::Error {
    fn from(refusal: Refusal) -> rustls::Error {
        CertificateError::Other(OtherError(Arc::new(refusal))).into()
    }
}

/// rustls would show a refusal of ours in its `Debug` form.
pub(super) fn in_words(error: io::Error) -> io::Error {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(CertificateError::Other(why))) => {
            io::Error::new(error.kind(), format!("invalid peer certificate: {why}"))
        }
        _ => error,
    }
}

fn describe(error: &webpki::Error) -> String {
    use webpki::Error::*;
    let words = match error {
        UnknownIssuer => "no trusted authority issued it; give its root as sslrootcert",
        CertExpired { .. } => "it or an issuer's has expired",
        CertNotValidYet { .. } => "it or an issuer's is not valid yet",
        CertRevoked => "it or an issuer's is revoked",
        CrlExpired { .. } => "a revocation list has expired",
        UnknownRevocationStatus => "one of its issuers has no revocation list",
        InvalidCrlSignatureForPublicKey => "a revocation list's signature is wrong",
        InvalidSignatureForPublicKey => "its signature or an issuer's is wrong",
        EndEntityUsedAsCa => "one of its issuers is not an authority",
        NameConstraintViolation => "its authority may not vouch for that name",
        RequiredEkuNotFoundContext(_) => "it is not meant for a server",
        UnsupportedSignatureAlgorithmContext(_)
        | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
            "it or an issuer's is signed with an algorithm that is not supported"
        }
        other => return other.to_string(),
    };
    words.into()
}
