//! `sslmode`, and the other options that decide it.

use super::super::options::{Options, Setting};
use crate::Error;

/// From the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(in super::super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Mode {
    pub(super) fn new(options: &Options) -> Result<Mode, Error> {
        let asked = Mode::asked_for(options)?;
        let Some(root) = options
            .get("sslrootcert")
            .filter(|root| root.value == b"system")
        else {
            return Ok(asked.map_or(Mode::Prefer, |(mode, _)| mode));
        };
        match asked {
            Some((Mode::Disable, by)) if by.is_in_url() && !root.is_in_url() => Ok(Mode::Disable),
            Some((mode, by)) if mode < Mode::Require && (by.is_in_url() || !root.is_in_url()) => {
                Err(Error::Invalid(format!(
                    "{}=system needs sslmode=verify-full",
                    root.origin()
                )))
            }
            _ => Ok(Mode::VerifyFull),
        }
    }

    fn asked_for(options: &Options) -> Result<Option<(Mode, &Setting)>, Error> {
        let spellings: [(_, &[_]); 3] = [
            ("requiressl", &[("0", Mode::Prefer), ("1", Mode::Require)]),
            ("ssl", &[("true", Mode::Require)]),
            (
                "sslmode",
                &[
                    ("disable", Mode::Disable),
                    ("allow", Mode::Allow),
                    ("prefer", Mode::Prefer),
                    ("require", Mode::Require),
                    ("verify-ca", Mode::VerifyCa),
                    ("verify-full", Mode::VerifyFull),
                ],
            ),
        ];
        // Of equals the last wins, so `sslmode` beats its older spellings.
        (spellings.into_iter())
            .filter_map(|(name, choices)| Some((options.all(name).last()?, choices)))
            .max_by_key(|(setting, _)| setting.is_in_url())
            .map(|(setting, choices)| Ok((setting.choice(choices)?, setting)))
            .transpose()
    }

    pub(super) fn is_direct(self, options: &Options) -> Result<bool, Error> {
        let Some(setting) = options.get("sslnegotiation") else {
            return Ok(false);
        };
        let is_direct = setting.choice(&[("postgres", false), ("direct", true)])?;
        if is_direct && matches!(self, Mode::Allow | Mode::Prefer) {
            return Err(setting.invalid("can be direct only with sslmode=require or stronger"));
        }
        Ok(is_direct)
    }
}
