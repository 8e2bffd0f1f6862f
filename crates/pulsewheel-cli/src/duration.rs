//! Durations as people type them in files and flags, and as reports show them.

use std::time::Duration;

use crate::text;

/// Reads `25ms`, `25 MS`, `34.5µs` or `0`.
pub(crate) fn parse(typed: &str) -> Result<Duration, String> {
    parse_or_suggest(typed, "(ns, us, ms or s), such as \"25ms\" or \"34.5us\"")
}

/// [`parse`], where people think in `90s`, `3d` or `1h 30m`.
#[cfg(feature = "full")]
pub(crate) fn parse_long(typed: &str) -> Result<Duration, String> {
    parse_or_suggest(typed, "(ms, s, m, h or d), such as \"90s\" or \"1h 30m\"")
}

fn parse_or_suggest(typed: &str, units: &str) -> Result<Duration, String> {
    // Keyboards give either the Greek letter mu or the micro sign.
    let plain = typed.trim().to_lowercase().replace(['μ', 'µ'], "u");
    humantime::parse_duration(&plain).map_err(|error| {
        let cause = match error {
            humantime::DurationError::NumberOverflow => "is too long, or finer than a nanosecond",
            _ => "is not a duration",
        };
        format!(
            "\"{}\" {cause}; write a number and a unit {units}",
            text::excerpt(typed)
        )
    })
}

/// Rounds to three significant digits: `26.4 ms`.
pub(crate) fn show(duration: Duration) -> String {
    const UNITS: [(f64, &str); 5] = [
        (3600.0, "h"),
        (60.0, "min"),
        (1.0, "s"),
        (1e-3, "ms"),
        (1e-6, "µs"),
    ];
    let seconds = duration.as_secs_f64();
    match UNITS.into_iter().find(|(size, _)| seconds >= *size) {
        Some((size, unit)) => format!("{} {unit}", text::three_digits(seconds / size)),
        None if duration.is_zero() => "0 ms".to_owned(),
        None => format!("{} ns", duration.as_nanos()),
    }
}

/// Milliseconds, for JSON and plots.
pub(crate) fn millis(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_case_and_either_mu_mean_the_same() {
        for typed in ["34.5us", " 34.5 US ", "34.5µs", "34.5 μs", "0.0345ms"] {
            assert_eq!(parse(typed), Ok(Duration::from_nanos(34_500)), "{typed}");
        }
    }

    #[test]
    fn unclear_durations_are_refused() {
        for typed in ["", "25", "-1ms", "1,5ms", "fast", "25 pulses", "0.1ns"] {
            assert!(parse(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn durations_are_shown_in_their_largest_unit() {
        assert_eq!(show(Duration::from_micros(26_437)), "26.4 ms");
        assert_eq!(show(Duration::from_millis(250)), "250 ms");
        assert_eq!(show(Duration::from_micros(1)), "1 µs");
        assert_eq!(show(Duration::from_secs(3600)), "1 h");
    }
}
