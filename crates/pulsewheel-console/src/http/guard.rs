//! Who may read and who may control.
//!
//! Another site's page can send requests to this machine. Its `Origin` gives it away, or, if it has
//! pointed its own name at this address, its `Host`.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::{ConsoleConfig, Error};

const PROTECTIONS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// A request with one of these is from another machine, though it comes over loopback.
const PROXY_HEADERS: [&str; 4] = ["forwarded", "x-forwarded-for", "x-real-ip", "via"];

pub(crate) struct Guard {
    token: String,
    hosts: Vec<String>,
    reading_is_open: bool,
}

impl Guard {
    pub(crate) fn new(config: &ConsoleConfig) -> Result<Guard, Error> {
        let is_plain = |text: &str| {
            let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
            !text.is_empty() && text.bytes().all(is_unreserved)
        };
        // A token that was read from a file usually ends in a line break.
        let token = match config.token.as_deref().map(str::trim) {
            Some(token) if is_plain(token) && (16..=256).contains(&token.len()) => token.into(),
            Some(_) => return Err(Error::BadToken),
            None => random_name().map_err(Error::System)?,
        };
        if let Some(host) = config.hosts.iter().find(|host| !is_plain(host)) {
            return Err(Error::BadHost(host.clone()));
        }
        Ok(Guard {
            token,
            hosts: config.hosts.clone(),
            reading_is_open: config.address.ip().is_loopback() && config.hosts.is_empty(),
        })
    }

    pub(crate) fn token(&self) -> &str {
        &self.token
    }

    pub(super) fn has_token(&self, headers: &HeaderMap) -> bool {
        let offered = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        offered.is_some_and(|(scheme, token)| {
            let matches = token.trim().as_bytes().ct_eq(self.token.as_bytes());
            scheme.eq_ignore_ascii_case("bearer") && matches.into()
        })
    }

    fn check_site(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let host = text(headers, header::HOST).unwrap_or_default();
        if !host.parse().is_ok_and(|host| self.answers_to(&host)) {
            return Err(
                "the console does not answer to this host name; use its IP address, or allow the name",
            );
        }
        let is_own = |scheme| {
            let own = format!("{scheme}://{host}");
            text(headers, header::ORIGIN).is_some_and(|origin| origin.eq_ignore_ascii_case(&own))
        };
        if headers.contains_key(header::ORIGIN) && !is_own("http") && !is_own("https") {
            return Err("another site's page may not use the console");
        }
        Ok(())
    }

    fn answers_to(&self, authority: &Authority) -> bool {
        let name = authority.host();
        let mut known = self.hosts.iter().map(String::as_str).chain(["localhost"]);
        known.any(|known| known.eq_ignore_ascii_case(name))
            || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    }
}

/// 128 random bits.
pub(crate) fn random_name() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub(super) async fn same_site(guard: State<Arc<Guard>>, request: Request, next: Next) -> Response {
    match guard.check_site(request.headers()) {
        Ok(()) => (PROTECTIONS, next.run(request).await).into_response(),
        Err(why) => (StatusCode::FORBIDDEN, PROTECTIONS, why).into_response(),
    }
}

/// Whether a request came with the token, so that the page can say if its controls will work.
#[derive(Clone, Copy)]
pub(super) struct HasToken(pub(super) bool);

pub(super) async fn reading(
    guard: State<Arc<Guard>>,
    mut request: Request,
    next: Next,
) -> Response {
    let has_token = guard.has_token(request.headers());
    let is_proxied = PROXY_HEADERS
        .iter()
        .any(|&name| request.headers().contains_key(name));
    if !has_token && (is_proxied || !guard.reading_is_open) {
        return needs_token();
    }
    request.extensions_mut().insert(HasToken(has_token));
    next.run(request).await
}

pub(super) async fn controlling(
    guard: State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    if !guard.has_token(request.headers()) {
        return needs_token();
    }
    next.run(request).await
}

fn needs_token() -> Response {
    let why = "this needs the console's token, as `Authorization: Bearer TOKEN`";
    (
        StatusCode::UNAUTHORIZED,
        [(header::WWW_AUTHENTICATE, "Bearer")],
        why,
    )
        .into_response()
}
