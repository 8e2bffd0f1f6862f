//! Keeps database passwords out of messages, wherever on the command line they were typed.

use std::env;

use clap::Parser;

use crate::text;

const HIDDEN: &str = "***";

/// Blanks out a URL's user and password, and all that follows `password=`. A password that was not
/// percent-encoded may hold anything, so this hides too much sooner than too little.
pub(crate) fn hide(message: &str) -> String {
    let mut message = message.to_owned();
    let lowercase = message.to_ascii_lowercase();
    let mut ends = lowercase
        .match_indices("password")
        .map(|(start, word)| start + word.len());
    let setting = ends.find(|&end| lowercase[end..].trim_start().starts_with('='));
    if let Some(end) = setting {
        message.replace_range(end.., &format!("={HIDDEN}"));
    }
    if let (Some(scheme), Some(host)) = (message.find(":/"), lowercase.rfind('@'))
        && scheme < host
    {
        let end = setting
            .filter(|&end| end < host)
            .map_or(host, |_| message.len());
        message.replace_range(scheme..end, &format!("://{HIDDEN}"));
    }
    message
}

/// [`Parser::parse`], whose errors would quote arguments as they were typed. The error shown is the
/// one that the same command line gives once it is safe to quote.
pub(crate) fn parse_discreetly<Cli: Parser>() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let quotable = env::args_os().map(|argument| quotable(&argument.to_string_lossy()));
        let same = Cli::try_parse_from(quotable)
            .err()
            .filter(|again| again.kind() == error.kind());
        same.unwrap_or_else(|| clap::Error::new(error.kind()))
            .exit()
    })
}

fn quotable(argument: &str) -> String {
    let is_flag = |name: &str| {
        name.starts_with("--") && name.chars().all(|c| c == '-' || c.is_ascii_alphabetic())
    };
    // The shell splits an unquoted URL at a space in its password, so half of one is enough.
    let is_suspect =
        argument.contains('@') || argument.contains("://") || hide(argument) != argument;
    match argument.split_once('=') {
        _ if !is_suspect => text::printable(argument),
        Some((name, _)) if is_flag(name) => format!("{name}={HIDDEN}"),
        _ => HIDDEN.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_hidden_whatever_it_holds() {
        for (message, shown) in [
            (
                "no postgres://u:a b@c/d@host/db",
                "no postgres://***@host/db",
            ),
            ("postgres://host?password=a@b", "postgres://***"),
            (
                "postgres://u:a@host?password=b",
                "postgres://***@host?password=***",
            ),
            ("host=h Password = 'a b'", "host=h Password=***"),
        ] {
            assert_eq!(hide(message), shown);
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        for message in [
            "ban:bob@example.com",
            "password authentication failed",
            "sqlite:/a/b.db",
        ] {
            assert_eq!(hide(message), message);
        }
    }
}
