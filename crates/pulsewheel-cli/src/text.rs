//! Text for people to read: users' words made safe for a terminal, and rounded numbers.

pub(crate) use pulsewheel_toml::excerpt;
use thousands::Separable;

/// Whether it would steer a terminal, break a line or reorder it.
pub(crate) fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that would [steer a terminal](steers_terminal).
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// `52,400`.
pub(crate) fn number(value: u64) -> String {
    value.separate_with_commas()
}

/// `1 pulse`, `39 pulses`, `2 passes`.
pub(crate) fn count(value: u64, noun: &str) -> String {
    let ending = match value {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", number(value))
}

/// `1.25`, `26.4`, `1,123`.
pub(crate) fn three_digits(value: f64) -> String {
    let scale = match value {
        ..10.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    ((value * scale).round() / scale).separate_with_commas()
}

/// `81.2%` for 0.812.
pub(crate) fn percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}
