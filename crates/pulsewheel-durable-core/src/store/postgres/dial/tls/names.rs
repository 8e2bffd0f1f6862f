//! Whether a certificate is for a host, by libpq's rules, which are wider than the web's.

use std::net::IpAddr;

use x509_cert::der;
use x509_cert::der::asn1::Ia5String;
use x509_cert::ext::pkix::name::GeneralName;

use super::certificate::Certificate;

pub(super) enum Naming {
    /// An alternative name of the host's own kind fits.
    Listed,
    /// The common name fits, or an IP address is written as a DNS name. This is the host, in the
    /// form in which it should have been listed.
    Implied(GeneralName),
    Other,
}

pub(super) fn naming(certificate: &Certificate<'_>, host: &str) -> der::Result<Naming> {
    let ip = host.parse::<IpAddr>().ok().map(GeneralName::from);
    let names = certificate.alternative_names()?;
    let has_dns_name = (names.iter())
        .any(|name| matches!(name, GeneralName::DnsName(name) if fits(name.as_bytes(), host)));
    if ip.as_ref().map_or(has_dns_name, |ip| names.contains(ip)) {
        return Ok(Naming::Listed);
    }
    let lists_its_kind = names.iter().any(|name| match name {
        GeneralName::DnsName(_) => ip.is_none(),
        GeneralName::IpAddress(_) => ip.is_some(),
        _ => false,
    });
    let has_common_name = certificate
        .common_name()
        .is_some_and(|name| fits(&name, host));
    Ok(match ip {
        _ if !has_dns_name && (lists_its_kind || !has_common_name) => Naming::Other,
        Some(ip) => Naming::Implied(ip),
        None => Naming::Implied(GeneralName::DnsName(Ia5String::new(relative(host))?)),
    })
}

/// A leading `*.` stands for one whole label.
fn fits(pattern: &[u8], host: &str) -> bool {
    let is = |pattern: &[u8], name: &str| {
        [name, relative(name)]
            .iter()
            .any(|name| pattern.eq_ignore_ascii_case(name.as_bytes()))
    };
    match (pattern, host.split_once('.')) {
        ([b'*', b'.', domain @ ..], Some((label, rest))) => {
            !label.is_empty() && !domain.is_empty() && is(domain, rest)
        }
        _ => is(pattern, host),
    }
}

fn relative(host: &str) -> &str {
    host.strip_suffix('.').unwrap_or(host)
}
