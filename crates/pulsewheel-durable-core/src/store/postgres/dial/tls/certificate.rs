//! X.509 certificates of any version. PostgreSQL's manual makes them in version 1, or marked as
//! authorities, and webpki takes neither for a server's.

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use x509_cert::der::asn1::{AnyRef, OctetString};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{self, Decode, Encode, Tag, Tagged};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, CertificatePolicies, KeyUsage, SubjectAltName};
use x509_cert::name::Name;

use super::super::files::File;
use super::restated::{Restated, Signed, explicit};
use crate::Error;

pub(super) fn read_all(file: &File) -> Result<Vec<CertificateDer<'static>>, Error> {
    (CertificateDer::pem_slice_iter(&file.read()?).collect::<Result<_, _>>())
        .map_err(|error| file.unreadable(error))
}

pub(super) struct Certificate<'a> {
    signed: Signed<'a>,
    /// Those that every version has: serial number, algorithm, issuer, validity, subject and key.
    fields: [AnyRef<'a>; 6],
    extensions: Vec<Extension>,
}

impl<'a> Certificate<'a> {
    pub(super) fn parse(der: &'a [u8]) -> der::Result<Certificate<'a>> {
        let signed = Signed::parse(der)?;
        let all = signed.fields()?;
        let has_version = all.first().is_some_and(|field| field.tag() == explicit(0));
        let (&fields, optional) = (all[usize::from(has_version)..].split_first_chunk())
            .ok_or(Tag::Sequence.length_error())?;
        let extensions = match optional.iter().find(|field| field.tag() == explicit(3)) {
            Some(field) => Decode::from_der(field.value())?,
            None => Vec::new(),
        };
        Ok(Certificate {
            signed,
            fields,
            extensions,
        })
    }

    pub(super) fn issuer(&self) -> AnyRef<'a> {
        self.fields[2]
    }

    pub(super) fn subject(&self) -> AnyRef<'a> {
        self.fields[4]
    }

    pub(super) fn is_self_issued(&self) -> bool {
        self.issuer() == self.subject()
    }

    /// Whether it may vouch for others. One that does not say may, if it is a root.
    pub(super) fn is_authority(&self) -> bool {
        let says = self
            .extension::<BasicConstraints>()
            .map(|it| it.is_ok_and(|it| it.ca));
        says.unwrap_or(self.is_self_issued()) && self.may_sign_certificates()
    }

    pub(super) fn may_sign_certificates(&self) -> bool {
        (self.extension::<KeyUsage>()).is_none_or(|it| it.is_ok_and(|it| it.key_cert_sign()))
    }

    fn extension<T: AssociatedOid + for<'b> Decode<'b, Error = der::Error>>(
        &self,
    ) -> Option<der::Result<T>> {
        let extension = self.extensions.iter().find(|it| it.extn_id == T::OID)?;
        Some(T::from_der(extension.extn_value.as_bytes()))
    }

    /// The first, as it is encoded.
    pub(super) fn common_name(&self) -> Option<Vec<u8>> {
        let subject: Name = self.subject().decode_as().ok()?;
        let attribute = subject
            .iter()
            .find(|attribute| attribute.oid == COMMON_NAME)?;
        Some(attribute.value.value().into())
    }

    pub(super) fn alternative_names(&self) -> der::Result<Vec<GeneralName>> {
        let mut lists = self
            .extensions
            .iter()
            .filter(|extension| extension.extn_id == SubjectAltName::OID);
        match (lists.next(), lists.next()) {
            (None, _) => Ok(Vec::new()),
            (Some(list), None) => Decode::from_der(list.extn_value.as_bytes()),
            (Some(_), Some(_)) => Err(Tag::Sequence.value_error().into()),
        }
    }

    /// For checking what its key has signed, to which extensions do not matter.
    pub(super) fn for_its_key(&self) -> der::Result<CertificateDer<'static>> {
        Ok(self.restate(Vec::new())?.der.into())
    }

    /// For the end of a path. It is no authority now, so it cannot pass for an issuer.
    /// `implied` is a name that it goes by without listing it, to which constraints must apply too.
    pub(super) fn as_leaf(&self, implied: Option<GeneralName>) -> der::Result<Restated> {
        let mut extensions = self.extensions.clone();
        // webpki knows no policies, and libpq asks for none.
        let moot = [BasicConstraints::OID, CertificatePolicies::OID];
        extensions.retain(|extension| !moot.contains(&extension.extn_id));
        if let Some(implied) = implied {
            let mut names = self.alternative_names()?;
            names.push(implied);
            extensions.retain(|extension| extension.extn_id != SubjectAltName::OID);
            extensions.push(Extension {
                extn_id: SubjectAltName::OID,
                critical: false,
                extn_value: OctetString::new(names.to_der()?)?,
            });
        }
        self.restate(extensions)
    }

    fn restate(&self, extensions: Vec<Extension>) -> der::Result<Restated> {
        let (version, extensions) = (x509_cert::Version::V3.to_der()?, extensions.to_der()?);
        let mut fields = vec![AnyRef::new(explicit(0), &version)?];
        fields.extend(self.fields);
        fields.push(AnyRef::new(explicit(3), &extensions)?);
        self.signed.restate(fields)
    }
}
