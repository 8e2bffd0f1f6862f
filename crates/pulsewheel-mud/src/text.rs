//! Text from outside: players' lines and names, scripts' messages, operators' files.

use std::fmt;
use std::str::FromStr;

/// Drops whatever could steer a terminal, start a line of its own or reorder one.
pub(crate) fn plain(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spaced = text
        .chars()
        .map(|c| if matches!(c, '\t' | '\n') { ' ' } else { c });
    spaced.filter(|&c| !steers(c)).collect()
}

pub(crate) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// Whether a player who typed `word` could mean the thing called `name`.
pub(crate) fn names(word: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    let mut starts = name
        .match_indices(' ')
        .map(|(space, _)| space + 1)
        .chain([0]);
    !word.is_empty() && starts.any(|start| name[start..].starts_with(&word.to_lowercase()))
}

/// A player's name, in the one form in which it is stored. Only ASCII letters are allowed, so that
/// no name can pass for another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Name(String);

#[derive(Debug, thiserror::Error)]
#[error("a name is 2 to 16 letters, from A to Z")]
pub(crate) struct BadName;

impl Name {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = BadName;

    fn from_str(typed: &str) -> Result<Name, BadName> {
        let typed = typed.trim();
        let is_sound =
            (2..=16).contains(&typed.len()) && typed.bytes().all(|byte| byte.is_ascii_alphabetic());
        is_sound
            .then(|| Name(capitalized(&typed.to_ascii_lowercase())))
            .ok_or(BadName)
    }
}

impl TryFrom<String> for Name {
    type Error = BadName;

    fn try_from(typed: String) -> Result<Name, BadName> {
        typed.parse()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
