//! TLS for PostgreSQL, with the meanings that `psql` gives to its options.

mod binding;
mod certificate;
mod identity;
mod mode;
mod names;
mod restated;
mod revocation;
mod trust;
mod verifier;

use std::io;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use postgres::Socket;
use rustls::client::Resumption;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, SupportedProtocolVersion, version};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::options::Options;
use crate::Error;
use identity::{Identity, IdentityFiles};
pub(super) use mode::Mode;
use trust::{Trust, TrustFiles};
use verifier::Verifier;

pub(super) struct Tls {
    mode: Mode,
    is_direct: bool,
    sends_name: bool,
    versions: Vec<&'static SupportedProtocolVersion>,
    provider: Arc<CryptoProvider>,
    trust: Option<TrustFiles>,
    identity: Option<IdentityFiles>,
    last_read: Mutex<Option<Credentials>>,
}

#[derive(Clone)]
struct Credentials {
    trust: Option<Arc<Trust>>,
    identity: Option<Arc<Identity>>,
}

/// All that it takes to encrypt a connection to one host.
#[derive(Clone)]
pub(super) struct Handshake {
    pub(super) mode: Mode,
    /// Whether it starts without asking the server first.
    pub(super) is_direct: bool,
    pub(super) verifies: bool,
    name: ServerName<'static>,
    connector: TlsConnector,
}

impl Tls {
    pub(super) fn new(options: &Options) -> Result<Tls, Error> {
        // It only ever asked, and no server has agreed since version 14.
        options.only("sslcompression", &["0", "1"])?;
        let mode = Mode::new(options)?;
        #[expect(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds in a fraction of the time"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        Ok(Tls {
            mode,
            is_direct: mode.is_direct(options)?,
            sends_name: options.choice("sslsni", &[("0", false), ("1", true)])? != Some(false),
            versions: versions(options)?,
            provider,
            trust: TrustFiles::new(options, mode)?,
            identity: IdentityFiles::new(options)?,
            last_read: Mutex::new(None),
        })
    }

    /// None if TLS is disabled.
    pub(super) fn handshake(&self, host: &str, ip: IpAddr) -> Result<Option<Handshake>, Error> {
        if self.mode == Mode::Disable {
            return Ok(None);
        }
        let Credentials { trust, identity } = self.credentials()?;
        let verifies = trust.is_some();
        let verifier = Verifier {
            host: host.into(),
            trust,
            algorithms: self.provider.signature_verification_algorithms,
        };
        let builder = ClientConfig::builder_with_provider(self.provider.clone())
            .with_protocol_versions(&self.versions)
            .map_err(Error::database)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match identity {
            Some(identity) => builder.with_client_cert_resolver(identity),
            None => builder.with_no_client_auth(),
        };
        config.enable_sni = self.sends_name;
        config.resumption = Resumption::disabled();
        if self.is_direct {
            config.alpn_protocols = vec![b"postgresql".into()];
        }
        Ok(Some(Handshake {
            mode: self.mode,
            is_direct: self.is_direct,
            verifies,
            name: ServerName::try_from(host.to_owned()).unwrap_or(ip.into()),
            connector: Arc::new(config).into(),
        }))
    }

    /// The files are read each time, since certificates are renewed under running programs. What
    /// they last held serves a program that has since lost them, or its right to read them.
    fn credentials(&self) -> Result<Credentials, Error> {
        let mut last_read = self
            .last_read
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        match (self.read(), &*last_read) {
            (Ok(credentials), _) => Ok(last_read.insert(credentials).clone()),
            (Err(error), Some(credentials)) => {
                tracing::warn!(%error, "the certificates that were read before stay in use");
                Ok(credentials.clone())
            }
            (Err(error), None) => Err(error),
        }
    }

    fn read(&self) -> Result<Credentials, Error> {
        let trust = self.trust.as_ref().map(TrustFiles::read).transpose()?;
        let authorities = trust.as_ref().map_or(&[][..], Trust::own_certificates);
        let identity = match &self.identity {
            Some(files) => files.read(authorities, &self.provider)?,
            None => None,
        };
        Ok(Credentials {
            trust: trust.map(Arc::new),
            identity: identity.map(Arc::new),
        })
    }
}

impl Handshake {
    /// Also returns what binds a SCRAM login to this channel.
    pub(super) async fn run(
        self,
        socket: Socket,
    ) -> io::Result<(TlsStream<Socket>, Option<Vec<u8>>)> {
        let stream = self
            .connector
            .connect(self.name, socket)
            .await
            .map_err(verifier::in_words)?;
        let certificates = stream.get_ref().1.peer_certificates().unwrap_or_default();
        let binding = certificates
            .first()
            .and_then(|leaf| binding::end_point(leaf));
        Ok((stream, binding))
    }
}

fn versions(options: &Options) -> Result<Vec<&'static SupportedProtocolVersion>, Error> {
    let minors = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
    let mut versions = vec![(3, &version::TLS13), (2, &version::TLS12)];
    if let Some(setting) = options.get("ssl_min_protocol_version") {
        let least = setting.choice(&minors)?;
        versions.retain(|&(minor, _)| minor >= least);
    }
    if let Some(setting) = options.get("ssl_max_protocol_version") {
        let most = setting.choice(&minors)?;
        versions.retain(|&(minor, _)| minor <= most);
        if versions.is_empty() {
            return Err(setting.invalid("must be at least TLSv1.2, and no less than the minimum"));
        }
    }
    Ok(versions.into_iter().map(|(_, version)| version).collect())
}
