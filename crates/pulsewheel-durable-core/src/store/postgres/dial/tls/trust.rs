//! The authorities that may vouch for a server.

use rustls::pki_types::{CertificateDer, SignatureVerificationAlgorithm, TrustAnchor, UnixTime};
use webpki::{EndEntityCert, ExpirationPolicy, KeyUsage, RevocationOptionsBuilder};

use super::super::files::File;
use super::super::options::Options;
use super::certificate::{self, Certificate};
use super::mode::Mode;
use super::restated::{AsSigned, Restated};
use super::revocation::{self, RevocationList};
use crate::Error;

pub(super) struct TrustFiles {
    mode: Mode,
    roots: Roots,
    revoked: Option<File>,
    revoked_folder: Option<File>,
}

enum Roots {
    Given(File),
    System,
    /// The system's, and `root.crt` if the user has one.
    Usual,
}

#[derive(Debug)]
pub(super) struct Trust {
    own_certificates: Vec<CertificateDer<'static>>,
    /// The user's come before the system's.
    pub(super) authorities: Vec<Authorities>,
}

#[derive(Debug)]
pub(super) struct Authorities {
    pub(super) checks_name: bool,
    anchors: Vec<TrustAnchor<'static>>,
    /// Trusted, but no authorities, so each vouches only for itself.
    pinned: Vec<CertificateDer<'static>>,
    intermediates: Vec<CertificateDer<'static>>,
    revoked: Vec<RevocationList>,
}

impl TrustFiles {
    /// None if any certificate will do.
    pub(super) fn new(options: &Options, mode: Mode) -> Result<Option<TrustFiles>, Error> {
        let roots = match options.file("sslrootcert") {
            _ if mode == Mode::Disable => return Ok(None),
            Some(file) if file.path.as_os_str() == "system" => Roots::System,
            Some(file) => Roots::Given(file),
            None if mode >= Mode::VerifyCa => Roots::Usual,
            None => {
                let lists = options.get("sslcrl").or(options.get("sslcrldir"));
                return lists.map_or(Ok(None), |setting| {
                    Err(setting.invalid("needs sslrootcert, or sslmode=verify-ca or verify-full"))
                });
            }
        };
        let (revoked, revoked_folder) = (options.file("sslcrl"), options.file("sslcrldir"));
        Ok(Some(TrustFiles {
            mode,
            roots,
            revoked,
            revoked_folder,
        }))
    }

    pub(super) fn read(&self) -> Result<Trust, Error> {
        let own_certificates = match &self.roots {
            Roots::Given(file) => certificate::read_all(file)?,
            Roots::System => Vec::new(),
            Roots::Usual => File::usual("sslrootcert", "root.crt")
                .map_or(Ok(Vec::new()), |file| certificate::read_all(&file))?,
        };
        let given_lists =
            || revocation::read_all(self.revoked.as_ref(), self.revoked_folder.as_ref());
        let mut authorities = Vec::new();
        if !own_certificates.is_empty() {
            let revoked = match (&self.revoked, &self.revoked_folder) {
                (None, None) => {
                    revocation::read_all(File::usual("sslcrl", "root.crl").as_ref(), None)?
                }
                _ => given_lists()?,
            };
            authorities.push(Authorities::new(
                &own_certificates,
                revoked,
                self.mode == Mode::VerifyFull,
            ));
        }
        if !matches!(self.roots, Roots::Given(_)) {
            // Anyone can get a certificate from a public authority, so only its name tells anything.
            let system = rustls_native_certs::load_native_certs().certs;
            authorities.push(Authorities::new(&system, given_lists()?, true));
        }
        authorities.retain(|it| !it.anchors.is_empty() || !it.pinned.is_empty());
        match &self.roots {
            _ if !authorities.is_empty() => Ok(Trust {
                own_certificates,
                authorities,
            }),
            Roots::Given(file) => Err(file.unreadable("no root certificate was found in it")),
            _ => Err(Error::Invalid(
                "no root certificate was found; give a PEM file as sslrootcert".into(),
            )),
        }
    }
}

impl Trust {
    /// Those in the user's file of roots.
    pub(super) fn own_certificates(&self) -> &[CertificateDer<'static>] {
        &self.own_certificates
    }
}

impl Authorities {
    fn new(
        certificates: &[CertificateDer<'static>],
        revoked: Vec<RevocationList>,
        checks_name: bool,
    ) -> Authorities {
        // A path ends at the first anchor, so an intermediate that was one could never be revoked.
        let is_anchor = |der: &CertificateDer<'_>| {
            revoked.is_empty()
                || Certificate::parse(der).is_ok_and(|parsed| parsed.is_self_issued())
        };
        let (pinned, authorities): (_, Vec<_>) = (certificates.iter().cloned())
            .partition(|der| Certificate::parse(der).is_ok_and(|parsed| !parsed.is_authority()));
        let (anchors, intermediates): (Vec<_>, _) = authorities.into_iter().partition(is_anchor);
        let anchors = (anchors.iter())
            .filter_map(|der| Some(webpki::anchor_from_trusted_cert(der).ok()?.to_owned()))
            .collect();
        Authorities {
            checks_name,
            anchors,
            pinned,
            intermediates,
            revoked,
        }
    }

    pub(super) fn vouch_for(
        &self,
        as_sent: &[u8],
        leaf: &Restated,
        sent: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: &[&dyn SignatureVerificationAlgorithm],
    ) -> Result<(), webpki::Error> {
        let documents: Vec<_> = self
            .revoked
            .iter()
            .map(|list| &list.restated)
            .chain([leaf])
            .collect();
        let algorithms: Vec<_> = (algorithms.iter())
            .map(|&algorithm| AsSigned {
                algorithm,
                documents: &documents,
            })
            .collect();
        let algorithms: Vec<_> = algorithms.iter().map(|algorithm| algorithm as _).collect();

        let lists: Vec<_> = self.revoked.iter().map(|list| &list.parsed).collect();
        let revocation = (RevocationOptionsBuilder::new(&lists).ok()).map(|builder| {
            builder
                .with_expiration_policy(ExpirationPolicy::Enforce)
                .build()
        });

        let itself = self.pinned.iter().filter(|der| der.as_ref() == as_sent);
        let itself = itself.filter_map(|der| webpki::anchor_from_trusted_cert(der).ok());
        let anchors = Vec::from_iter(itself.chain(self.anchors.iter().cloned()));
        // webpki does not look at what an issuer's key is for.
        let mut intermediates = [sent, &self.intermediates].concat();
        intermediates
            .retain(|der| Certificate::parse(der).is_ok_and(|it| it.may_sign_certificates()));
        let leaf = CertificateDer::from(&leaf.der[..]);
        let usage = KeyUsage::server_auth();
        EndEntityCert::try_from(&leaf)?
            .verify_for_usage(
                &algorithms,
                &anchors,
                &intermediates,
                now,
                usage,
                revocation,
                None,
            )
            .map(drop)
    }
}
