//! Lists of revoked certificates.

use std::cmp::Reverse;
use std::fs;
use std::time::Duration;

use rustls::pki_types::CertificateRevocationListDer;
use rustls::pki_types::pem::PemObject;
use webpki::{CertRevocationList, OwnedCertRevocationList};
use x509_cert::der::asn1::{AnyRef, OctetString};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::{self, Decode, Encode, Tag, Tagged};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::CrlNumber;
use x509_cert::time::Time;

use super::super::files::File;
use super::restated::{Restated, Signed, explicit};
use crate::Error;

#[derive(Debug)]
pub(super) struct RevocationList {
    pub(super) parsed: CertRevocationList<'static>,
    pub(super) restated: Restated,
    /// Since 1970.
    issued: Duration,
}

/// The newest come first, as webpki heeds an authority's first list.
pub(super) fn read_all(
    file: Option<&File>,
    folder: Option<&File>,
) -> Result<Vec<RevocationList>, Error> {
    let mut files = folder.map(files_in).transpose()?.unwrap_or_default();
    files.extend(file.cloned());
    let mut lists = Vec::new();
    for file in files {
        let before = lists.len();
        for der in CertificateRevocationListDer::pem_slice_iter(&file.read()?) {
            let der = der.map_err(|error| file.unreadable(error))?;
            let (restated, issued) = restate(&der).map_err(|error| file.unreadable(error))?;
            let parsed = OwnedCertRevocationList::from_der(&restated.der)
                .map_err(|error| file.unreadable(error))?;
            lists.push(RevocationList {
                parsed: parsed.into(),
                restated,
                issued,
            });
        }
        if lists.len() == before {
            return Err(file.unreadable("it holds no revocation list in PEM"));
        }
    }
    lists.sort_by_key(|list| Reverse(list.issued));
    Ok(lists)
}

/// `openssl rehash` names them `HASH.r0`, `HASH.r1` and so on.
fn files_in(folder: &File) -> Result<Vec<File>, Error> {
    let mut files = Vec::new();
    for entry in fs::read_dir(&folder.path).map_err(|error| folder.unreadable(error))? {
        let path = entry.map_err(|error| folder.unreadable(error))?.path();
        let number = path
            .extension()
            .and_then(|ending| ending.to_str()?.strip_prefix('r'));
        if number.is_some_and(|number| number.parse::<u32>().is_ok()) {
            files.push(File::named(folder.origin, path));
        }
    }
    if files.is_empty() {
        return Err(folder.unreadable("it holds no revocation list; run `openssl rehash` on it"));
    }
    Ok(files)
}

/// `openssl ca` makes version 1 unless it is told to number its lists, and webpki wants version 2,
/// with an extension.
fn restate(der: &[u8]) -> der::Result<(Restated, Duration)> {
    let number = [Extension {
        extn_id: CrlNumber::OID,
        critical: false,
        extn_value: OctetString::new(0_u8.to_der()?)?,
    }]
    .to_der()?;
    let signed = Signed::parse(der)?;
    let mut fields = signed.fields()?;
    if fields.first().map(Tagged::tag) != Some(Tag::Integer) {
        fields.insert(0, AnyRef::new(Tag::Integer, &[1])?);
    }
    if fields.last().map(Tagged::tag) != Some(explicit(0)) {
        fields.push(AnyRef::new(explicit(0), &number)?);
    }
    let [_version, _algorithm, _issuer, this_update, ..] = fields[..] else {
        return Err(Tag::Sequence.length_error().into());
    };
    let issued = Time::from_der(&this_update.to_der()?)?.to_unix_duration();
    Ok((signed.restate(fields)?, issued))
}
