//! Counts the steps of a pattern search before Lua makes it, since no hook runs in Lua's matcher.
//!
//! This walks the same choices in the same order as that matcher, and gives up when its steps run
//! out. Results and error messages remain Lua's.

use std::ops::Range;

/// Lua's own bound on its matcher's recursion.
const DEEPEST: u32 = 200;

/// The search ends here: it is out of steps, or Lua will refuse the pattern at this point.
struct Halt;

type Found = Result<Option<usize>, Halt>;

#[derive(Clone, Copy)]
enum Capture {
    Open(usize),
    Closed(usize, usize),
    Position,
}

pub(super) struct Search<'a> {
    text: &'a [u8],
    pattern: &'a [u8],
    captures: Vec<Capture>,
    allowed: u64,
    pub(super) steps: u64,
}

impl<'a> Search<'a> {
    pub(super) fn new(text: &'a [u8], pattern: &'a [u8], allowed: u64) -> Search<'a> {
        Search {
            text,
            pattern,
            captures: Vec::new(),
            allowed,
            steps: 0,
        }
    }

    /// Searches for the pattern as plain text.
    pub(super) fn plain(&mut self, from: usize) {
        let (text, needle) = (self.text.get(from..).unwrap_or_default(), self.pattern);
        let Some(first) = needle.first() else { return };
        for (at, window) in text.windows(needle.len()).enumerate() {
            let compared = if window[0] == *first {
                1 + needle.len() / 64
            } else {
                0
            };
            if self.step(compared + usize::from(at % 16 == 0)).is_err() || window == needle {
                return;
            }
        }
    }

    /// Hands each match to `more`, until that returns false.
    pub(super) fn matches(
        &mut self,
        mut from: usize,
        may_anchor: bool,
        mut more: impl FnMut(Range<usize>) -> bool,
    ) {
        let anchored = may_anchor && self.pattern.first() == Some(&b'^');
        let mut last_end = None;
        while from <= self.text.len() {
            self.captures.clear();
            match self.here(from, usize::from(anchored), 0) {
                Err(Halt) => return,
                Ok(Some(end)) if Some(end) != last_end => {
                    if !more(from..end) {
                        return;
                    }
                    (from, last_end) = (end, Some(end));
                }
                Ok(_) => from += 1,
            }
            if anchored {
                return;
            }
        }
    }

    fn step(&mut self, steps: usize) -> Result<(), Halt> {
        self.steps += steps as u64;
        if self.steps > self.allowed {
            Err(Halt)
        } else {
            Ok(())
        }
    }

    /// Where the pattern from `item` on ends, if it matches the text at `at`.
    fn here(&mut self, mut at: usize, mut item: usize, depth: u32) -> Found {
        if depth > DEEPEST {
            return Err(Halt);
        }
        let (text, pattern, depth) = (self.text, self.pattern, depth + 1);
        loop {
            self.step(1)?;
            let (length, width) = match pattern[item..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == text.len()).then_some(at)),
                [b'(', b')', ..] => return self.open(Capture::Position, at, item + 2, depth),
                [b'(', ..] => return self.open(Capture::Open(at), at, item + 1, depth),
                [b')', ..] => return self.close(at, item + 1, depth),
                [b'%', b'b', open, close, ..] => (self.balanced(at, open, close)?, 4),
                [b'%', b'f', b'[', ..] => {
                    let set = self.class(item + 2)?;
                    let byte = |at: Option<usize>| *at.and_then(|at| text.get(at)).unwrap_or(&0);
                    let edge = !fits(set, byte(at.checked_sub(1))) && fits(set, byte(Some(at)));
                    (edge.then_some(0), 2 + set.len())
                }
                [b'%', b'b' | b'f', ..] => return Err(Halt),
                [b'%', digit @ b'0'..=b'9', ..] => (self.repeated(at, digit)?, 2),
                _ => {
                    let class = self.class(item)?;
                    let rest = item + class.len() + 1;
                    let (least, most, greedy) = match pattern.get(rest - 1) {
                        Some(b'?') => (0, 1, true),
                        Some(b'*') => (0, usize::MAX, true),
                        Some(b'+') => (1, usize::MAX, true),
                        Some(b'-') => (0, usize::MAX, false),
                        _ if self.takes(class, at)? => {
                            (at, item) = (at + 1, rest - 1);
                            continue;
                        }
                        _ => return Ok(None),
                    };
                    if !self.takes(class, at)? {
                        ((least == 0).then_some(0), class.len() + 1)
                    } else if most == 1 {
                        match self.here(at + 1, rest, depth)? {
                            None => (Some(0), class.len() + 1),
                            found => return Ok(found),
                        }
                    } else if greedy {
                        return self.longest(class, at + least, rest, depth);
                    } else {
                        return self.shortest(class, at, rest, depth);
                    }
                }
            };
            let Some(length) = length else {
                return Ok(None);
            };
            (at, item) = (at + length, item + width);
        }
    }

    fn longest(&mut self, class: &[u8], from: usize, rest: usize, depth: u32) -> Found {
        let mut end = from;
        while self.takes(class, end)? {
            end += 1;
        }
        let mut tries = (from..=end).rev().map(|at| self.here(at, rest, depth));
        tries.find_map(Result::transpose).transpose()
    }

    fn shortest(&mut self, class: &[u8], mut at: usize, rest: usize, depth: u32) -> Found {
        loop {
            let found = self.here(at, rest, depth)?;
            if found.is_some() || !self.takes(class, at)? {
                return Ok(found);
            }
            at += 1;
        }
    }

    fn open(&mut self, capture: Capture, at: usize, rest: usize, depth: u32) -> Found {
        self.captures.push(capture);
        let found = self.here(at, rest, depth);
        self.captures.pop();
        found
    }

    fn close(&mut self, at: usize, rest: usize, depth: u32) -> Found {
        for index in (0..self.captures.len()).rev() {
            if let Capture::Open(start) = self.captures[index] {
                self.captures[index] = Capture::Closed(start, at);
                let found = self.here(at, rest, depth);
                self.captures[index] = Capture::Open(start);
                return found;
            }
        }
        Err(Halt)
    }

    /// The length of `%1` at `at`.
    fn repeated(&mut self, at: usize, digit: u8) -> Found {
        match self.captures.get(usize::from(digit.wrapping_sub(b'1'))) {
            Some(&Capture::Closed(start, end)) => {
                self.step((end - start) / 64)?;
                Ok(self.text[at..]
                    .starts_with(&self.text[start..end])
                    .then_some(end - start))
            }
            Some(Capture::Position) => Ok(None),
            Some(Capture::Open(_)) | None => Err(Halt),
        }
    }

    /// The length of `%b()` at `at`.
    fn balanced(&mut self, at: usize, open: u8, close: u8) -> Found {
        if self.text.get(at) != Some(&open) {
            return Ok(None);
        }
        let mut unclosed = 1;
        for (index, &byte) in self.text[at..].iter().enumerate().skip(1) {
            self.step(1)?;
            unclosed += if byte == close {
                -1
            } else {
                i64::from(byte == open)
            };
            if unclosed == 0 {
                return Ok(Some(index + 1));
            }
        }
        Ok(None)
    }

    /// The class at `item`: a byte, `%a` or `[set]`.
    fn class(&mut self, item: usize) -> Result<&'a [u8], Halt> {
        let rest = &self.pattern[item..];
        let mut end = 1 + usize::from(rest[0] == b'%');
        if rest[0] == b'[' {
            end += usize::from(rest.get(1) == Some(&b'^'));
            loop {
                end += 1 + usize::from(*rest.get(end).ok_or(Halt)? == b'%');
                if rest.get(end) == Some(&b']') {
                    break end += 1;
                }
            }
        }
        self.step(end / 4)?;
        rest.get(..end).ok_or(Halt)
    }

    fn takes(&mut self, class: &[u8], at: usize) -> Result<bool, Halt> {
        self.step(1 + class.len() / 4)?;
        Ok(self.text.get(at).is_some_and(|&byte| fits(class, byte)))
    }
}

fn fits(class: &[u8], byte: u8) -> bool {
    match class {
        [b'.'] => true,
        [b'%', letter] => fits_letter(*letter, byte),
        [b'[', b'^', set @ .., _] => !in_set(set, byte),
        [b'[', set @ .., _] => in_set(set, byte),
        _ => class == [byte],
    }
}

fn in_set(mut set: &[u8], byte: u8) -> bool {
    loop {
        let (found, rest) = match set {
            [] => return false,
            [b'%', letter, rest @ ..] => (fits_letter(*letter, byte), rest),
            // A range that ends in `%` can leave one over, which escapes the closing bracket.
            [b'%'] => return byte == b']',
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [single, rest @ ..] => (*single == byte, rest),
        };
        if found {
            return true;
        }
        set = rest;
    }
}

fn fits_letter(letter: u8, byte: u8) -> bool {
    let found = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return letter == byte,
    };
    found != letter.is_ascii_uppercase()
}

#[cfg(test)]
mod tests;
