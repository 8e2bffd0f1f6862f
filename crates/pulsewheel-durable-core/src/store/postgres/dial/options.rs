//! The options of a connection, from its URL or else from libpq's environment variables.
//!
//! Errors name an option but never quote its value, which may be a piece of a password.

use std::env;

use super::files::{self, File};
use super::url::Url;
use crate::Error;

const URL_ONLY: &[&str] = &[
    "application_name",
    "client_encoding",
    "connect_timeout",
    "dbname",
    "fallback_application_name",
    "gssdelegation",
    "host",
    "hostaddr",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_retries",
    "load_balance_hosts",
    "max_protocol_version",
    "min_protocol_version",
    "options",
    "pooler",
    "port",
    "ssl",
    "sslcompression",
    "sslpassword",
    "target_session_attrs",
    "tcp_user_timeout",
    "user",
];

/// Only passwords and protections are here, so that no variable can lead a program elsewhere.
const WITH_VARIABLE: &[(&str, &str)] = &[
    ("channel_binding", "PGCHANNELBINDING"),
    ("gssencmode", "PGGSSENCMODE"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("requiressl", "PGREQUIRESSL"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslsni", "PGSSLSNI"),
];

/// Other clients' options, each with what to do without it.
const REFUSED: &[(&str, &str)] = &[
    ("gsslib", LEAVE_OUT),
    ("krbsrvname", LEAVE_OUT),
    ("oauth_client_id", LEAVE_OUT),
    ("oauth_client_secret", LEAVE_OUT),
    ("oauth_issuer", LEAVE_OUT),
    ("oauth_scope", LEAVE_OUT),
    ("pgbouncer", "write pooler=true"),
    ("replication", LEAVE_OUT),
    ("scram_client_key", "give a password"),
    ("scram_server_key", "give a password"),
    ("service", "write the service's settings in the URL"),
    ("sslkeylogfile", LEAVE_OUT),
];
const LEAVE_OUT: &str = "leave it out";

pub(super) struct Options {
    /// Those that stand before the URL's path, with their ports.
    pub(super) hosts: Vec<(Vec<u8>, u16)>,
    /// The last of a name wins.
    settings: Vec<Setting>,
}

pub(super) struct Setting {
    name: &'static str,
    variable: Option<&'static str>,
    pub(super) value: Vec<u8>,
}

impl Options {
    pub(super) fn new(url: &str) -> Result<Options, Error> {
        let url = Url::parse(url, |name| known(name).or(advice(name)).is_some())?;
        let mut settings = Vec::new();
        let mut set = |name, variable, value| {
            settings.push(Setting {
                name,
                variable,
                value,
            })
        };

        for &(name, variable) in WITH_VARIABLE {
            if let Some(value) = env::var_os(variable).filter(|value| !value.is_empty()) {
                set(name, Some(variable), value.into_encoded_bytes());
            }
        }
        for (name, value) in [
            ("user", url.user),
            ("password", url.password),
            ("dbname", url.database),
        ] {
            if !value.is_empty() {
                set(name, None, value);
            }
        }
        for (index, (name, value)) in url.query.iter().enumerate() {
            set(
                known(name).ok_or_else(|| refusal(&url.query, index))?,
                None,
                value.clone(),
            );
        }
        Ok(Options {
            hosts: url.hosts,
            settings,
        })
    }

    /// Other clients, such as sqlx, heed these variables, and would then use other tables than ours.
    pub(super) fn warn_of_ignored_variables(&self) {
        for (name, variable) in [
            ("dbname", "PGDATABASE"),
            ("options", "PGOPTIONS"),
            ("user", "PGUSER"),
        ] {
            if self.get(name).is_none()
                && env::var_os(variable).is_some_and(|value| !value.is_empty())
            {
                tracing::warn!("{variable} is ignored; give `{name}` in the store's URL");
            }
        }
    }

    /// From the weakest to the strongest.
    pub(super) fn all(&self, name: &str) -> impl Iterator<Item = &Setting> {
        debug_assert!(known(name).is_some(), "{name} is in no list");
        self.settings
            .iter()
            .filter(move |setting| setting.name == name)
    }

    /// An empty value is none, so a URL can undo a variable.
    pub(super) fn get(&self, name: &str) -> Option<&Setting> {
        self.all(name)
            .last()
            .filter(|setting| !setting.value.is_empty())
    }

    pub(super) fn text(&self, name: &str) -> Result<Option<&str>, Error> {
        self.get(name).map(Setting::text).transpose()
    }

    pub(super) fn file(&self, name: &str) -> Option<File> {
        let setting = self.get(name)?;
        Some(File::named(setting.origin(), files::path(&setting.value)))
    }

    /// Zero and less ask for the default.
    pub(super) fn positive(&self, name: &str) -> Result<Option<u32>, Error> {
        let number = self.get(name).map(Setting::integer).transpose()?;
        let positive = number.filter(|&number| number > 0);
        Ok(positive.map(|number| number.try_into().unwrap_or(u32::MAX)))
    }

    pub(super) fn choice<T: Copy>(
        &self,
        name: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, Error> {
        self.all(name)
            .last()
            .map(|setting| setting.choice(choices))
            .transpose()
    }

    /// For an option of which only some values can be honoured.
    pub(super) fn only(&self, name: &str, values: &[&str]) -> Result<(), Error> {
        let choices: Vec<_> = values.iter().map(|&value| (value, ())).collect();
        self.get(name)
            .map_or(Ok(()), |setting| setting.choice(&choices))
    }
}

impl Setting {
    /// The name that the user wrote.
    pub(super) fn origin(&self) -> &'static str {
        self.variable.unwrap_or(self.name)
    }

    pub(super) fn is_in_url(&self) -> bool {
        self.variable.is_none()
    }

    pub(super) fn invalid(&self, why: &str) -> Error {
        Error::Invalid(format!("{} {why}", self.origin()))
    }

    pub(super) fn text(&self) -> Result<&str, Error> {
        str::from_utf8(&self.value).map_err(|_| self.invalid("must be UTF-8"))
    }

    pub(super) fn integer(&self) -> Result<i64, Error> {
        (self.text()?.trim().parse()).map_err(|_| self.invalid("must be a whole number"))
    }

    pub(super) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Error> {
        let chosen =
            (choices.iter()).find(|(word, _)| word.as_bytes().eq_ignore_ascii_case(&self.value));
        chosen.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
            self.invalid(&match words.split_last() {
                Some((last, others @ [_, ..])) => {
                    format!("must be {} or {last}", others.join(", "))
                }
                _ => format!("must be {}", words.concat()),
            })
        })
    }
}

fn known(name: &str) -> Option<&'static str> {
    let others = WITH_VARIABLE.iter().map(|(name, _)| name);
    URL_ONLY
        .iter()
        .chain(others)
        .copied()
        .find(|&known| known == name)
}

fn advice(name: &str) -> Option<&'static str> {
    REFUSED
        .iter()
        .find(|(refused, _)| *refused == name)
        .map(|&(_, advice)| advice)
}

fn refusal(query: &[(String, Vec<u8>)], index: usize) -> Error {
    let (before, onward) = query.split_at(index);
    let name = &onward[0].0;
    // An `&` in `password=`, or an `@` and a `?` in the password before the host, leave such pieces.
    let may_be_secret = before.iter().any(|(name, _)| name.ends_with("password"))
        || (onward.iter()).any(|(name, value)| name.contains('@') || value.contains(&b'@'));
    Error::Invalid(match advice(name) {
        Some(advice) => format!("the PostgreSQL URL's option `{name}` is not supported; {advice}"),
        None if may_be_secret => format!(
            "the PostgreSQL URL's option number {} is unknown; if it is part of a password, percent-encode that",
            index + 1
        ),
        None => format!(
            "the PostgreSQL URL's option `{}` is unknown",
            name.escape_debug()
        ),
    })
}
