//! Text that is safe on a telnet screen: printable ASCII, and 80 columns.

use std::ffi::CString;
use std::time::Duration;

const WIDTH: usize = 80;
const ELLIPSIS: &str = "...";

/// Rust writes microseconds with a Greek letter. Any other stranger is escaped.
pub(crate) fn ascii(text: &str) -> String {
    let mut ascii = String::with_capacity(text.len());
    for letter in text.replace("µs", "us").chars() {
        match letter {
            ' '..='~' => ascii.push(letter),
            _ => ascii.extend(letter.escape_default()),
        }
    }
    ascii
}

/// For what must stay on one line.
pub(crate) fn cut(text: &str, width: usize) -> String {
    let mut text = ascii(text);
    if text.len() > width {
        text.replace_range(width - ELLIPSIS.len().., ELLIPSIS);
    }
    text
}

/// Joins as many whole parts as fit. Each is ASCII.
pub(crate) fn one_line(mut parts: Vec<String>) -> String {
    while parts.join(", ").len() > WIDTH {
        parts.pop_if(|last| last == ELLIPSIS);
        parts.pop();
        parts.push(ELLIPSIS.into());
    }
    parts.join(", ")
}

/// Parts each time in one of the library's own reports from its unit, as the rest are.
pub(crate) fn spaced(report: &str) -> String {
    let mut spaced = String::new();
    for letter in report.chars() {
        if "nµms".contains(letter) && spaced.ends_with(|it: char| it.is_ascii_digit()) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    spaced
}

/// Each line ends in a line feed, and a long one goes on, indented, in the next.
pub(crate) fn screen(lines: Vec<String>) -> CString {
    let options = textwrap::Options::new(WIDTH).subsequent_indent("    ");
    let lines = lines
        .iter()
        .map(|line| textwrap::fill(&ascii(line), &options) + "\n");
    CString::new(String::from_iter(lines)).expect("a NUL would have been escaped")
}

/// How long work took, such as "3.5 ms".
pub(crate) fn cost(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..1e-3 => format!("{:.1} us", seconds * 1e6),
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => wait(time),
    }
}

/// A length of game time, such as "3.5 s".
pub(crate) fn wait(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    let (count, unit) = match seconds {
        0.001..0.1 => (seconds * 1e3, "ms"),
        ..120.0 => (seconds, "s"),
        ..7_200.0 => (seconds / 60.0, "min"),
        ..172_800.0 => (seconds / 3_600.0, "h"),
        _ => (seconds / 86_400.0, "days"),
    };
    format!("{count:.1} {unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_have_the_unit_that_suits_them() {
        let waits = [
            0,
            50,
            100,
            3_500,
            119_000,
            360_000,
            7_200_000,
            2_592_000_000,
        ];
        assert_eq!(
            waits.map(|ms| wait(Duration::from_millis(ms))).join(", "),
            "0.0 s, 50.0 ms, 0.1 s, 3.5 s, 119.0 s, 6.0 min, 2.0 h, 30.0 days"
        );
        let costs = [300, 40_000, 300_000_000, 2_000_000_000];
        assert_eq!(
            costs.map(|ns| cost(Duration::from_nanos(ns))).join(", "),
            "0.3 us, 40.0 us, 300.0 ms, 2.0 s"
        );
    }

    #[test]
    fn any_text_becomes_printable_lines_that_fit() {
        let mut dice = fastrand::Rng::with_seed(1);
        for length in 0..300 {
            let letters =
                (0..length).map(|_| dice.choice([' ', 'x', 'x', 'x', 'é', '\n', '\x1b', '\0']));
            let text = String::from_iter(letters.flatten());
            let shown = screen(vec![cut(&text, WIDTH), text]).into_string().unwrap();
            let is_fit =
                |line: &str| line.len() <= 80 && line.chars().all(|it| matches!(it, ' '..='~'));
            assert!(shown.lines().all(is_fit), "{shown}");
        }
    }
}
