//! Turns what scripts print and raise into lines that are safe to show.

const LONGEST_LINE: usize = 1_000;

/// Cuts `text` short, and escapes its control characters.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        if line.len() >= LONGEST_LINE {
            return line + "...";
        }
        match character.is_control() {
            true => line.extend(character.escape_default()),
            false => line.push(character),
        }
    }
    line
}

/// The error beneath mlua's wrappers.
pub(crate) fn root(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => root(cause),
        _ => error,
    }
}

/// An error's own words, without the traceback that mlua may have added.
pub(crate) fn words(error: &mlua::Error) -> String {
    match root(error) {
        mlua::Error::RuntimeError(text) | mlua::Error::SyntaxError { message: text, .. } => {
            let (words, _) = text.rsplit_once("\nstack traceback:").unwrap_or((text, ""));
            words[..words.floor_char_boundary(4 * LONGEST_LINE)].into()
        }
        other => other.to_string(),
    }
}

/// How Lua names a place in the prelude, which has no lines.
pub(crate) fn without_prelude(words: &[u8]) -> &[u8] {
    let places = [&b"?:-1: "[..], b"?:?: "];
    let rest = places.iter().find_map(|place| words.strip_prefix(*place));
    rest.unwrap_or(words)
}

/// A file and, if it is known, the line.
pub(crate) fn place(file: &str, line: Option<usize>) -> String {
    line.map_or_else(|| file.into(), |line| format!("{file}:{line}"))
}

/// An error's words as one line that starts with `file` and, where it is known, the line.
pub(crate) fn located(file: &str, line: Option<usize>, words: &str) -> String {
    if words.starts_with(&format!("{file}:")) {
        return one_line(words);
    }
    let words = String::from_utf8_lossy(without_prelude(words.as_bytes()));
    one_line(&format!("{}: {words}", place(file, line)))
}
