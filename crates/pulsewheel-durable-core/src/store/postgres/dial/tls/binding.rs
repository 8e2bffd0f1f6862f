//! Channel binding: the digest of the server's certificate that RFC 5929 calls
//! `tls-server-end-point`.

use rustls::pki_types::alg_id::{RSA_PSS_SHA256, RSA_PSS_SHA384, RSA_PSS_SHA512};
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};
use x509_cert::der::oid::ObjectIdentifier;
use x509_cert::der::oid::db::rfc5912 as oid;
use x509_cert::spki::AlgorithmIdentifierRef;

use super::restated::Signed;

const ECDSA_WITH_SHA_1: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.4.1");

/// It uses the hash of the certificate's own signature, or SHA-256 for a broken one. Ed25519 has none.
pub(super) fn end_point(certificate: &[u8]) -> Option<Vec<u8>> {
    let algorithm = Signed::parse(certificate).ok()?.algorithm;
    let hash: fn(&[u8]) -> Vec<u8> = match algorithm
        .decode_as::<AlgorithmIdentifierRef<'_>>()
        .ok()?
        .oid
    {
        oid::MD_5_WITH_RSA_ENCRYPTION | oid::SHA_1_WITH_RSA_ENCRYPTION | ECDSA_WITH_SHA_1 => {
            digest::<Sha256>
        }
        oid::SHA_224_WITH_RSA_ENCRYPTION | oid::ECDSA_WITH_SHA_224 => digest::<Sha224>,
        oid::SHA_256_WITH_RSA_ENCRYPTION | oid::ECDSA_WITH_SHA_256 => digest::<Sha256>,
        oid::SHA_384_WITH_RSA_ENCRYPTION | oid::ECDSA_WITH_SHA_384 => digest::<Sha384>,
        oid::SHA_512_WITH_RSA_ENCRYPTION | oid::ECDSA_WITH_SHA_512 => digest::<Sha512>,
        _ if algorithm.value() == &*RSA_PSS_SHA256 => digest::<Sha256>,
        _ if algorithm.value() == &*RSA_PSS_SHA384 => digest::<Sha384>,
        _ if algorithm.value() == &*RSA_PSS_SHA512 => digest::<Sha512>,
        _ => return None,
    };
    Some(hash(certificate))
}

fn digest<D: Digest>(bytes: &[u8]) -> Vec<u8> {
    D::digest(bytes).to_vec()
}
