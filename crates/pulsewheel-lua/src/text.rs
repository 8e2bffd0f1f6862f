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

/// An error's own words, and the traceback that mlua has added to them, if any.
pub(crate) fn split(error: &mlua::Error) -> (String, &str) {
    match root(error) {
        mlua::Error::RuntimeError(text) | mlua::Error::SyntaxError { message: text, .. } => {
            let (words, trace) = text.rsplit_once("\nstack traceback:").unwrap_or((text, ""));
            (
                words[..words.floor_char_boundary(4 * LONGEST_LINE)].into(),
                trace,
            )
        }
        other => (other.to_string(), ""),
    }
}

/// An error as one line that starts with `file` and, where it is known, the line.
pub(crate) fn located(file: &str, error: &mlua::Error) -> String {
    let (words, trace) = split(error);
    let prefix = format!("{file}:");
    if words.starts_with(&prefix) {
        return one_line(&words);
    }
    let line = trace
        .lines()
        .filter_map(|frame| frame.trim_start().strip_prefix(&prefix)?.split_once(':'))
        .find_map(|(line, _)| line.parse::<u32>().ok());
    // This is how Lua names a place in the prelude, which has no lines.
    let words = words
        .trim_start_matches("?:-1: ")
        .trim_start_matches("?:?: ");
    one_line(&match line {
        Some(line) => format!("{file}:{line}: {words}"),
        None => format!("{file}: {words}"),
    })
}
