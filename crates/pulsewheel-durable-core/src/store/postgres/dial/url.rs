//! The syntax of a URL.
//!
//! A password that was not percent-encoded can spill into any later part, so errors here quote
//! nothing.

use percent_encoding::percent_decode_str;

use crate::Error;

pub(super) const DEFAULT_PORT: u16 = 5432;

/// The parts are decoded, but need not be UTF-8. One that is missing is empty.
pub(super) struct Url {
    pub(super) user: Vec<u8>,
    pub(super) password: Vec<u8>,
    pub(super) hosts: Vec<(Vec<u8>, u16)>,
    pub(super) database: Vec<u8>,
    pub(super) query: Vec<(String, Vec<u8>)>,
}

impl Url {
    /// `text` is what follows the scheme's colon.
    pub(super) fn parse(text: &str, is_option: impl Fn(&str) -> bool) -> Result<Url, Error> {
        let text = text
            .strip_prefix("//")
            .ok_or_else(|| malformed("it lacks `//`"))?;
        let (credentials, rest) = match text.split_once('@') {
            Some((before, rest)) if !has_query(before, is_option) => (before, rest),
            _ => ("", text),
        };
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (server, query) = rest.split_once('?').unwrap_or((rest, ""));
        if server.contains('@') {
            return Err(Error::Invalid(
                "the PostgreSQL URL has more than one `@`; write the others as %40".into(),
            ));
        }
        let (authority, database) = server.split_once('/').unwrap_or((server, ""));
        Ok(Url {
            user: decode(user),
            password: decode(password),
            hosts: hosts(authority)?,
            database: decode(database),
            query: pairs(query)?,
        })
    }
}

/// Tells `host/game?user=me`, before an `@`, from a user and a password that holds a `?`.
fn has_query(text: &str, is_option: impl Fn(&str) -> bool) -> bool {
    text.split_once('?').is_some_and(|(server, query)| {
        let (authority, _) = server.split_once('/').unwrap_or((server, ""));
        let mut names = query
            .split('&')
            .filter_map(|pair| Some(pair.split_once('=')?.0));
        hosts(authority).is_ok() && names.any(is_option)
    })
}

fn hosts(authority: &str) -> Result<Vec<(Vec<u8>, u16)>, Error> {
    if authority.is_empty() {
        return Ok(Vec::new());
    }
    authority.split(',').map(host).collect()
}

fn host(text: &str) -> Result<(Vec<u8>, u16), Error> {
    let (name, number) = match text.strip_prefix('[') {
        Some(text) => (text.split_once("]:"))
            .or_else(|| Some((text.strip_suffix(']')?, "")))
            .ok_or_else(|| malformed("an IPv6 address does not end with `]`"))?,
        None => text.split_once(':').unwrap_or((text, "")),
    };
    Ok((decode(name), port(&decode(number))?))
}

pub(super) fn port(text: &[u8]) -> Result<u16, Error> {
    if text.is_empty() {
        return Ok(DEFAULT_PORT);
    }
    (String::from_utf8_lossy(text).parse())
        .map_err(|_| malformed("a port is not a number up to 65535"))
}

fn pairs(query: &str) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    (pairs.zip(1..))
        .map(|(pair, place)| {
            let (name, value) = (pair.split_once('='))
                .ok_or_else(|| malformed(&format!("option number {place} has no `=`")))?;
            Ok((String::from_utf8_lossy(&decode(name)).into(), decode(value)))
        })
        .collect()
}

fn decode(text: &str) -> Vec<u8> {
    percent_decode_str(text).collect()
}

fn malformed(why: &str) -> Error {
    Error::Invalid(format!(
        "the PostgreSQL URL is malformed, as {why}; it should read postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE"
    ))
}
