//! Lengths of time as people type them in a config file.

use std::time::Duration;

/// Reads `"25ms"`, `"25 MS"` or `"1.5 s"`.
pub(crate) fn duration(typed: &str) -> Result<Duration, String> {
    // Keyboards give either the Greek letter mu or the micro sign.
    humantime::parse_duration(&typed.trim().to_lowercase().replace(['μ', 'µ'], "u"))
        .map_err(|cause| format!("expected a duration such as \"25ms\", not {typed:?}: {cause}"))
}

#[cfg(feature = "serde")]
pub(crate) use deserializers::*;

#[cfg(feature = "serde")]
mod deserializers {
    use std::fmt;
    use std::time::Duration;

    use serde::de::{Deserializer, Error, Visitor};

    /// For `deserialize_with`.
    pub(crate) fn required_duration<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Duration, D::Error> {
        parsed(deserializer, "a duration such as \"25ms\"", super::duration)
    }

    /// For `deserialize_with`, on a field that has a default.
    pub(crate) fn optional_duration<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Duration>, D::Error> {
        required_duration(deserializer).map(Some)
    }

    /// Parses a string, or the digits of a whole number.
    pub(crate) fn parsed<'de, D: Deserializer<'de>, T, E: fmt::Display>(
        deserializer: D,
        expected: &'static str,
        parse: fn(&str) -> Result<T, E>,
    ) -> Result<T, D::Error> {
        deserializer.deserialize_any(Parser { expected, parse })
    }

    struct Parser<T, E> {
        expected: &'static str,
        parse: fn(&str) -> Result<T, E>,
    }

    impl<T, E: fmt::Display> Visitor<'_> for Parser<T, E> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.expected)
        }

        fn visit_str<F: Error>(self, text: &str) -> Result<T, F> {
            (self.parse)(text).map_err(F::custom)
        }

        fn visit_u64<F: Error>(self, number: u64) -> Result<T, F> {
            self.visit_str(&number.to_string())
        }

        fn visit_i64<F: Error>(self, number: i64) -> Result<T, F> {
            self.visit_str(&number.to_string())
        }
    }
}
