//! Deadlines as JSON and as rows of a table. Neither loses a byte, or lets one steer a terminal.

use std::borrow::Cow;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use pulsewheel_durable::jiff::Timestamp;
use pulsewheel_durable::{Delivery, Entry, State};
use serde::Serialize;

use crate::{password, text};

#[derive(Serialize)]
struct Basics<'a> {
    key: &'a str,
    due: String,
    payload: Cow<'a, str>,
    /// The exact bytes, where they are not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    payload_base64: Option<String>,
}

impl<'a> Basics<'a> {
    fn new(key: &'a str, due: Timestamp, payload: &'a [u8]) -> Self {
        Basics {
            key,
            due: due.to_string(),
            payload: String::from_utf8_lossy(payload),
            payload_base64: str::from_utf8(payload)
                .is_err()
                .then(|| BASE64_STANDARD.encode(payload)),
        }
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    basics: Basics<'a>,
    state: &'static str,
    attempts: u32,
    last_error: Option<&'a str>,
    repeat: Option<&'a str>,
}

pub(super) fn delivery_json(delivery: &Delivery) -> Result<String> {
    json(&Basics::new(
        delivery.key(),
        delivery.due(),
        delivery.payload(),
    ))
}

pub(super) fn entry_json(entry: &Entry) -> Result<String> {
    json(&Listed {
        basics: Basics::new(&entry.key, entry.due, &entry.payload),
        state: state(entry.state),
        attempts: entry.attempts,
        last_error: entry.last_error.as_deref(),
        repeat: entry.repeat.as_deref(),
    })
}

/// JSON itself escapes only the ASCII controls.
fn json(value: &impl Serialize) -> Result<String> {
    let plain = serde_json::to_string(value)?;
    if plain.is_ascii() && !plain.contains('\x7f') {
        return Ok(plain);
    }
    let mut line = String::with_capacity(plain.len());
    for c in plain.chars() {
        if text::steers_terminal(c) {
            line += &format!("\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    Ok(line)
}

pub(super) fn heading() -> String {
    columns(["due", "state", "attempts", "key", "payload"])
}

pub(super) fn row(entry: &Entry) -> String {
    let mut row = columns([
        &entry.due.to_string(),
        state(entry.state),
        &entry.attempts.to_string(),
        &quoted(entry.key.as_bytes()),
        &quoted(&entry.payload),
    ]);
    for (label, note) in [("repeat", &entry.repeat), ("last error", &entry.last_error)] {
        if let Some(note) = note {
            row += &format!("  {label}: {}\n", text::printable(note));
        }
    }
    row
}

/// The widths are fixed because rows are printed before later ones are read.
fn columns([due, state, attempts, key, payload]: [&str; 5]) -> String {
    format!("{due:<27}  {state:<11}  {attempts:>8}  {key:<24}  {payload}\n")
}

pub(super) fn state(state: State) -> &'static str {
    match state {
        State::Waiting => "waiting",
        State::Claimed { .. } => "claimed",
        State::BackingOff { .. } => "backing-off",
        State::Dead => "dead",
        State::Paused => "paused",
        _ => "unknown",
    }
}

/// [`quoted`], for an argument. A store's URL is easily typed where the key belongs.
pub(super) fn typed(argument: &str) -> String {
    quoted(password::hide(argument).as_bytes())
}

/// In double quotes, with `\xff` for a byte that is not UTF-8.
fn quoted(bytes: &[u8]) -> String {
    let inside = String::from_iter(bytes.utf8_chunks().map(|chunk| {
        let valid = chunk.valid().replace('\\', r"\\").replace('"', "\\\"");
        format!(
            "{}{}",
            text::printable(&valid),
            chunk.invalid().escape_ascii()
        )
    }));
    format!("\"{inside}\"")
}
