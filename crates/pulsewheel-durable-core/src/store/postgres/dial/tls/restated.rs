//! Lets webpki judge certificates and revocation lists in older forms than it reads.
//!
//! We restate such a document in today's form, under its old signature. When webpki asks whether
//! exactly that restatement was signed, we check the bytes that really were. All else, from finding
//! a path to dates and constraints, stays webpki's work.

use rustls::pki_types::{AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm};
use x509_cert::der::asn1::AnyRef;
use x509_cert::der::{self, Decode, Encode, Tag, TagNumber};

/// A certificate or a revocation list. Its fields stay encoded, so restating alters no other.
pub(super) struct Signed<'a> {
    body: AnyRef<'a>,
    pub(super) algorithm: AnyRef<'a>,
    signature: AnyRef<'a>,
}

#[derive(Debug)]
pub(super) struct Restated {
    pub(super) der: Vec<u8>,
    body: Vec<u8>,
    signed_body: Vec<u8>,
}

impl<'a> Signed<'a> {
    pub(super) fn parse(der: &'a [u8]) -> der::Result<Signed<'a>> {
        let [body, algorithm, signature] = Vec::from_der(der)?[..] else {
            return Err(Tag::Sequence.length_error().into());
        };
        Ok(Signed {
            body,
            algorithm,
            signature,
        })
    }

    pub(super) fn fields(&self) -> der::Result<Vec<AnyRef<'a>>> {
        self.body.decode_as()
    }

    pub(super) fn restate(&self, fields: Vec<AnyRef<'_>>) -> der::Result<Restated> {
        let body = fields.to_der()?;
        Ok(Restated {
            der: vec![AnyRef::from_der(&body)?, self.algorithm, self.signature].to_der()?,
            body,
            signed_body: self.body.to_der()?,
        })
    }
}

/// The tag that ASN.1 writes as `[number] EXPLICIT`.
pub(super) fn explicit(number: u32) -> Tag {
    TagNumber(number).context_specific(true)
}

/// An algorithm that knows what was restated.
#[derive(Debug)]
pub(super) struct AsSigned<'a> {
    pub(super) algorithm: &'a dyn SignatureVerificationAlgorithm,
    pub(super) documents: &'a [&'a Restated],
}

impl SignatureVerificationAlgorithm for AsSigned<'_> {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let restated = self
            .documents
            .iter()
            .find(|document| document.body == message);
        let signed = restated.map_or(message, |document| &document.signed_body);
        self.algorithm.verify_signature(key, signed, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
}
