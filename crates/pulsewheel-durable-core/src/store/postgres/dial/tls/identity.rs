//! The certificate that we show to a server that asks for one.

use std::sync::Arc;

use pkcs8::{EncryptedPrivateKeyInfoRef, SecretDocument};
use rustls::SignatureScheme;
use rustls::client::ResolvesClientCert;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use x509_cert::der::Encode;

use super::super::files::File;
use super::super::options::Options;
use super::certificate::{self, Certificate};
use crate::Error;

pub(super) struct IdentityFiles {
    certificate: Option<File>,
    key: Option<File>,
    password: Option<Vec<u8>>,
}

/// The certificate to show if the server asks for one.
#[derive(Debug)]
pub(super) struct Identity {
    key: Arc<CertifiedKey>,
    /// One that was only found in the user's folder may be meant for another server.
    was_named: bool,
}

impl ResolvesClientCert for Identity {
    fn resolve(
        &self,
        wanted_issuers: &[&[u8]],
        _: &[SignatureScheme],
    ) -> Option<Arc<CertifiedKey>> {
        let is_wanted = |der: &CertificateDer<'_>| {
            let issuer = Certificate::parse(der).and_then(|parsed| parsed.issuer().to_der());
            issuer.is_ok_and(|issuer| wanted_issuers.contains(&&issuer[..]))
        };
        (self.was_named || wanted_issuers.is_empty() || self.key.cert.iter().any(is_wanted))
            .then(|| self.key.clone())
    }

    fn has_certs(&self) -> bool {
        true
    }
}

impl IdentityFiles {
    /// None if we are to show no certificate.
    pub(super) fn new(options: &Options) -> Result<Option<IdentityFiles>, Error> {
        let shows = options.choice("sslcertmode", &[("disable", false), ("allow", true)])?;
        Ok((shows != Some(false)).then(|| IdentityFiles {
            certificate: options.file("sslcert"),
            key: options.file("sslkey"),
            password: options
                .get("sslpassword")
                .map(|setting| setting.value.clone()),
        }))
    }

    /// `authorities` may hold intermediates that the certificate's own file lacks.
    pub(super) fn read(
        &self,
        authorities: &[CertificateDer<'static>],
        provider: &CryptoProvider,
    ) -> Result<Option<Identity>, Error> {
        let usual = || File::usual("sslcert", "postgresql.crt");
        let Some(file) = self.certificate.clone().or_else(usual) else {
            return Ok(None);
        };
        let was_named = self.certificate.is_some() || self.key.is_some();
        match self.read_pair(&file, authorities, provider) {
            // Nobody asked us to use these files, and the server may not want them.
            Err(error) if !was_named => {
                tracing::warn!(%error, "no client certificate is used");
                Ok(None)
            }
            pair => Ok(Some(Identity {
                key: Arc::new(pair?),
                was_named,
            })),
        }
    }

    fn read_pair(
        &self,
        file: &File,
        authorities: &[CertificateDer<'static>],
        provider: &CryptoProvider,
    ) -> Result<CertifiedKey, Error> {
        let mut chain = certificate::read_all(file)?;
        let leaf = chain
            .first()
            .ok_or_else(|| file.unreadable("it holds no certificate in PEM"))?;
        let leaf = Certificate::parse(leaf).and_then(|leaf| leaf.for_its_key());
        let leaf = leaf.map_err(|error| file.unreadable(error))?;

        let key_file = (self.key.clone())
            .or_else(|| File::usual("sslkey", "postgresql.key"))
            .ok_or_else(|| file.unreadable("its key is missing; give it as sslkey"))?;
        let key = decode_key(&key_file.read()?, self.password.as_deref())
            .map_err(|why| key_file.unreadable(why))?;
        let key = (provider.key_provider.load_private_key(key)).map_err(|_| {
            key_file.unreadable("it must be RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519")
        })?;
        (CertifiedKey::new(vec![leaf], key.clone()).keys_match()).map_err(|_| {
            key_file.unreadable(format_args!("it is not the key of {:?}", file.path))
        })?;

        while let Some(issuer) = missing_issuer(&chain, authorities) {
            chain.push(issuer.clone());
        }
        Ok(CertifiedKey::new(chain, key))
    }
}

fn missing_issuer<'a>(
    chain: &[CertificateDer<'_>],
    authorities: &'a [CertificateDer<'static>],
) -> Option<&'a CertificateDer<'static>> {
    let last = Certificate::parse(chain.last()?).ok()?;
    let issued_last =
        |parsed: Certificate<'_>| parsed.subject() == last.issuer() && !parsed.is_self_issued();
    (authorities.iter())
        .find(|&der| !chain.contains(der) && Certificate::parse(der).is_ok_and(issued_last))
}

/// A parser's own message could quote a line of the key.
fn decode_key(
    bytes: &[u8],
    password: Option<&[u8]>,
) -> Result<PrivateKeyDer<'static>, &'static str> {
    const NO_KEY: &str = "it holds no private key";
    const UNKNOWN_CIPHER: &str =
        "it is encrypted in an old way; convert it with `openssl pkcs8 -topk8`";
    let text = str::from_utf8(bytes).unwrap_or_default();
    if text.contains("Proc-Type: 4,ENCRYPTED") {
        return Err(UNKNOWN_CIPHER);
    }
    let Some(section) = encrypted_section(text) else {
        return (PrivateKeyDer::from_pem_slice(bytes).ok())
            .or_else(|| Some(PrivateKeyDer::try_from(bytes).ok()?.clone_key()))
            .ok_or(NO_KEY);
    };
    let password = password.ok_or("it is encrypted; give its password as sslpassword")?;
    let (_, document) = SecretDocument::from_pem(section).map_err(|_| NO_KEY)?;
    let encrypted =
        EncryptedPrivateKeyInfoRef::try_from(document.as_bytes()).map_err(|_| UNKNOWN_CIPHER)?;
    let key = encrypted
        .decrypt(password)
        .map_err(|_| "sslpassword does not decrypt it")?;
    Ok(PrivateKeyDer::Pkcs8(key.as_bytes().to_vec().into()))
}

/// The file may hold the certificate too.
fn encrypted_section(text: &str) -> Option<&str> {
    const END: &str = "-----END ENCRYPTED PRIVATE KEY-----";
    let onward = &text[text.find("-----BEGIN ENCRYPTED PRIVATE KEY-----")?..];
    Some(&onward[..onward.find(END)? + END.len()])
}
