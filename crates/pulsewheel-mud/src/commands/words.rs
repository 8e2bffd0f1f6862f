//! The words that go to a command, and those that come back.

/// An error is what to tell the player.
pub(super) type Outcome = Result<(), &'static str>;

/// The first word in lower case, and the rest as typed.
pub(super) fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    (word.to_lowercase(), rest.trim())
}
