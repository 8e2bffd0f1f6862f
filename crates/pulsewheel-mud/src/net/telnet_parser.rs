//! The telnet protocol (RFC 854), with the options ECHO (857), SUPPRESS-GO-AHEAD (858),
//! TIMING-MARK (860) and CHARSET (2066) and no others.
//!
//! It takes a byte at a time, so it does not matter how they are split into packets, and it holds
//! nothing but the line so far. We found no telnet crate that promises both.
//!
//! A client stops showing what is typed when we say that we will. Said at the question for a password,
//! that comes too late on a slow link. So we say it for the whole login, and show only the name.

use std::mem;

use super::wire::{Answer, Hangup, LONGEST_LINE, Line};

const IAC: u8 = 255;
const DONT: u8 = 254;
const DO: u8 = 253;
const WONT: u8 = 252;
const WILL: u8 = 251;
const SB: u8 = 250;
const GO_AHEAD: u8 = 249;
const ERASE_LINE: u8 = 248;
const ERASE_CHARACTER: u8 = 247;
const SE: u8 = 240;
/// No byte below this one is a command.
const END_OF_FILE: u8 = 236;
const CONTROL_U: u8 = 21;

const ECHO: u8 = 1;
/// With [`ECHO`], it makes a terminal send each key at once, so that a name shows as it is typed.
const SUPPRESS_GO_AHEAD: u8 = 3;
const TIMING_MARK: u8 = 6;
const CHARSET: u8 = 42;
const REQUEST_UTF8: &[u8] = b"\x01;UTF-8";

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    /// A line ends at CR, and a LF or NUL that follows belongs to it.
    AfterReturn,
    Command,
    Option(u8),
    Subnegotiation,
    CommandInSubnegotiation,
}

#[derive(Default)]
pub(super) struct Telnet {
    state: State,
    line: Vec<u8>,
    has_lost_bytes: bool,
    answer: Answer,
    /// Whether the client has agreed to leave the showing to us.
    is_echoing: bool,
    wants_each_key: bool,
    /// Until the client has answered them, what comes was typed before it saw our question.
    unanswered_marks: u8,
    /// Whether this line was begun unshown.
    is_line_hidden: bool,
    has_asked_for_utf8: bool,
    /// What is to be sent.
    pub(super) outgoing: bytes::BytesMut,
}

impl Telnet {
    pub(super) fn new() -> Telnet {
        let mut telnet = Telnet::default();
        telnet.put(&[IAC, WILL, CHARSET]);
        telnet
    }

    /// Returns a line if this byte ends one.
    pub(super) fn receive(&mut self, byte: u8) -> Result<Option<Line>, Hangup> {
        match (mem::take(&mut self.state), byte) {
            (State::AfterReturn, b'\n' | 0) => {}
            (State::Text | State::AfterReturn, IAC) => self.state = State::Command,
            (State::Text | State::AfterReturn, _) | (State::Command, IAC) => {
                return self.text(byte);
            }
            (State::Command, WILL..=DONT) => self.state = State::Option(byte),
            (State::Command, SB) => self.state = State::Subnegotiation,
            (State::Command, ERASE_CHARACTER) => self.erase_character(),
            (State::Command, ERASE_LINE) => self.erase_line(),
            // It was a letter, such as CP1251's я, from a client that does not double that byte.
            (State::Command, ..END_OF_FILE) => self.has_lost_bytes = true,
            (State::Command, _) | (State::CommandInSubnegotiation, SE) => {}
            (State::Option(verb), option) => self.negotiate(verb, option),
            (State::Subnegotiation, IAC) => self.state = State::CommandInSubnegotiation,
            (State::Subnegotiation | State::CommandInSubnegotiation, _) => {
                self.state = State::Subnegotiation
            }
        }
        Ok(None)
    }

    pub(super) fn expect(&mut self, answer: Answer) {
        match (mem::replace(&mut self.answer, answer), answer) {
            (Answer::Command, Answer::Command) => {}
            (_, Answer::Command) => self.stop_echoing(),
            // The offer is made again for a secret, to a client that has not taken it.
            (Answer::Command, _) | (Answer::Name, Answer::Secret) if !self.is_echoing => {
                self.put(&[IAC, WILL, ECHO]);
            }
            // A password may have been typed ahead of a name that was refused.
            (_, Answer::Name) if self.is_echoing => {
                self.unanswered_marks = self.unanswered_marks.saturating_add(1);
                self.put(&[IAC, DO, TIMING_MARK]);
            }
            _ => {}
        }
    }

    /// UTF-8 has no byte 255, so text needs no escaping.
    pub(super) fn send(&mut self, text: &str) {
        self.put(text.replace('\n', "\r\n").as_bytes());
        if !text.ends_with('\n') {
            self.put(&[IAC, GO_AHEAD]);
        }
    }

    fn text(&mut self, byte: u8) -> Result<Option<Line>, Hangup> {
        match byte {
            b'\r' | b'\n' => {
                self.state = if byte == b'\r' {
                    State::AfterReturn
                } else {
                    State::Text
                };
                return Ok(Some(self.end_line()));
            }
            b'\x08' | b'\x7f' => self.erase_character(),
            // The terminal would have done this, had we left the editing to it.
            CONTROL_U if self.wants_each_key => self.erase_line(),
            _ if self.line.len() == LONGEST_LINE => return Err(Hangup::LongLine),
            _ => {
                self.is_line_hidden |= self.answer != Answer::Name || self.unanswered_marks > 0;
                self.line.push(byte);
                self.show(&[if is_printable(byte) { byte } else { b'?' }]);
            }
        }
        Ok(None)
    }

    fn end_line(&mut self) -> Line {
        if self.is_echoing || self.answer == Answer::Secret {
            self.put(b"\r\n");
        }
        let mut line = Line::from(String::from_utf8_lossy(&mem::take(&mut self.line)).into_owned());
        line.was_hidden = mem::take(&mut self.is_line_hidden);
        line.is_garbled |= mem::take(&mut self.has_lost_bytes);
        line
    }

    fn show(&mut self, bytes: &[u8]) {
        if self.is_echoing && !self.is_line_hidden {
            self.put(bytes);
        }
    }

    fn erase_character(&mut self) {
        while let Some(byte) = self.line.pop() {
            self.show(b"\x08 \x08");
            let is_continuation = byte & 0xc0 == 0x80;
            if !is_continuation {
                break;
            }
        }
    }

    fn erase_line(&mut self) {
        while !self.line.is_empty() {
            self.erase_character();
        }
        (self.has_lost_bytes, self.is_line_hidden) = (false, false);
    }

    fn stop_echoing(&mut self) {
        self.is_echoing = false;
        if mem::take(&mut self.wants_each_key) {
            self.put(&[IAC, WONT, SUPPRESS_GO_AHEAD]);
        }
        self.put(&[IAC, WONT, ECHO]);
    }

    /// A refusal is never answered, so no exchange can go on for ever.
    fn negotiate(&mut self, verb: u8, option: u8) {
        match (verb, option) {
            (DO, CHARSET) if !mem::replace(&mut self.has_asked_for_utf8, true) => {
                self.put(&[&[IAC, SB, CHARSET], REQUEST_UTF8, &[IAC, SE]].concat());
            }
            (DO, CHARSET) => {}
            (DO, ECHO) if self.answer != Answer::Command => {
                self.is_echoing = true;
                if !mem::replace(&mut self.wants_each_key, true) {
                    self.put(&[IAC, WILL, SUPPRESS_GO_AHEAD]);
                }
            }
            (DONT, ECHO) if self.is_echoing => self.stop_echoing(),
            (DO, SUPPRESS_GO_AHEAD) if self.wants_each_key => {}
            (WILL | WONT, TIMING_MARK) if self.unanswered_marks > 0 => self.unanswered_marks -= 1,
            (DO, _) => self.put(&[IAC, WONT, option]),
            (WILL, _) => self.put(&[IAC, DONT, option]),
            _ => {}
        }
    }

    fn put(&mut self, bytes: &[u8]) {
        self.outgoing.extend_from_slice(bytes);
    }
}

fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(telnet: &mut Telnet, bytes: &[u8]) -> Vec<String> {
        bytes
            .iter()
            .filter_map(|&byte| telnet.receive(byte).unwrap())
            .map(|line| line.text)
            .collect()
    }

    #[test]
    fn every_line_ending_ends_one_line() {
        assert_eq!(
            lines(&mut Telnet::new(), b"a\r\nb\r\0c\nd\r\r\n"),
            ["a", "b", "c", "d", ""]
        );
    }

    #[test]
    fn erasing_takes_a_whole_character() {
        assert_eq!(
            lines(&mut Telnet::new(), "caf€\x08é\n".as_bytes()),
            ["café"]
        );
    }

    #[test]
    fn offers_are_refused_once_and_refusals_are_not_answered() {
        let mut telnet = Telnet::default();
        lines(
            &mut telnet,
            &[IAC, WILL, 31, IAC, DO, 3, IAC, WONT, 31, IAC, DONT, 3],
        );
        assert_eq!(*telnet.outgoing, [IAC, DONT, 31, IAC, WONT, 3]);
    }

    #[test]
    fn a_client_that_takes_back_its_agreement_is_answered_once() {
        let mut telnet = Telnet::default();
        telnet.expect(Answer::Secret);
        lines(&mut telnet, &[IAC, DO, ECHO]);
        telnet.outgoing.clear();
        lines(&mut telnet, &[IAC, DONT, ECHO, IAC, DONT, ECHO]);
        assert_eq!(
            *telnet.outgoing,
            [IAC, WONT, SUPPRESS_GO_AHEAD, IAC, WONT, ECHO]
        );
    }

    #[test]
    fn a_name_is_shown_as_it_is_edited_and_a_secret_is_not() {
        for (answer, shown) in [
            (Answer::Name, "x?\x08 \x08\x08 \x08bop\x08 \x08b\r\n"),
            (Answer::Secret, "\r\n"),
        ] {
            let mut telnet = Telnet::default();
            telnet.expect(answer);
            lines(&mut telnet, &[IAC, DO, ECHO]);
            telnet.outgoing.clear();
            assert_eq!(lines(&mut telnet, b"x\x1b\x15bop\x7fb\r\0"), ["bob"]);
            assert_eq!(telnet.outgoing, shown);
        }
    }

    #[test]
    fn commands_anywhere_in_a_line_leave_its_text_alone() {
        let noise: [&[u8]; 4] = [
            &[IAC, 241],
            &[IAC, WILL, b'\n'],
            &[IAC, DO, IAC],
            &[IAC, SB, 31, b'\n', IAC, IAC, SE, IAC, SE],
        ];
        for seed in 0..200 {
            let (mut dice, mut bytes) = (fastrand::Rng::with_seed(seed), Vec::new());
            for byte in "say grüß dich\n".bytes() {
                (0..dice.u8(..3)).for_each(|_| bytes.extend(dice.choice(noise).unwrap()));
                bytes.push(byte);
            }
            assert_eq!(
                lines(&mut Telnet::new(), &bytes),
                ["say grüß dich"],
                "seed {seed}"
            );
        }
    }
}
