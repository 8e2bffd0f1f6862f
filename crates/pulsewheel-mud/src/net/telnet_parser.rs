//! The telnet protocol (RFC 854), with the options ECHO (857) and CHARSET (2066) and no others.
//!
//! It takes a byte at a time, so it does not matter how they are split into packets, and it holds
//! nothing but the line so far. We found no telnet crate that promises both.

use std::mem;

use super::{Hangup, LONGEST_LINE};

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

const ECHO: u8 = 1;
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
    hides_input: bool,
    has_agreed_to_hide: bool,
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
    pub(super) fn receive(&mut self, byte: u8) -> Result<Option<String>, Hangup> {
        match (mem::take(&mut self.state), byte) {
            (State::AfterReturn, b'\n' | 0) => {}
            (State::Text | State::AfterReturn, IAC) => self.state = State::Command,
            (State::Text | State::AfterReturn, _) | (State::Command, IAC) => {
                return self.text(byte);
            }
            (State::Command, WILL..=DONT) => self.state = State::Option(byte),
            (State::Command, SB) => self.state = State::Subnegotiation,
            (State::Command, ERASE_CHARACTER) => self.erase_character(),
            (State::Command, ERASE_LINE) => self.line.clear(),
            (State::Command, _) | (State::CommandInSubnegotiation, SE) => {}
            (State::Option(verb), option) => self.negotiate(verb, option),
            (State::Subnegotiation, IAC) => self.state = State::CommandInSubnegotiation,
            (State::Subnegotiation | State::CommandInSubnegotiation, _) => {
                self.state = State::Subnegotiation
            }
        }
        Ok(None)
    }

    /// UTF-8 has no byte 255, so text needs no escaping.
    pub(super) fn send(&mut self, text: &str, secret: bool) {
        // A client stops showing what is typed when we say that we will, and we then do not.
        if mem::replace(&mut self.hides_input, secret) != secret {
            self.has_agreed_to_hide = false;
            self.put(&[IAC, if secret { WILL } else { WONT }, ECHO]);
        }
        self.put(text.replace('\n', "\r\n").as_bytes());
        if !text.ends_with('\n') {
            self.put(&[IAC, GO_AHEAD]);
        }
    }

    fn text(&mut self, byte: u8) -> Result<Option<String>, Hangup> {
        match byte {
            b'\r' | b'\n' => {
                self.state = if byte == b'\r' {
                    State::AfterReturn
                } else {
                    State::Text
                };
                if self.hides_input {
                    self.put(b"\r\n");
                }
                return Ok(Some(
                    String::from_utf8_lossy(&mem::take(&mut self.line)).into(),
                ));
            }
            b'\x08' | b'\x7f' => self.erase_character(),
            _ if self.line.len() == LONGEST_LINE => return Err(Hangup::LongLine),
            _ => self.line.push(byte),
        }
        Ok(None)
    }

    fn erase_character(&mut self) {
        let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
        while self.line.pop().is_some_and(is_continuation) {}
    }

    /// A refusal is never answered, so no exchange can go on for ever.
    fn negotiate(&mut self, verb: u8, option: u8) {
        match (verb, option) {
            (DO, CHARSET) if !mem::replace(&mut self.has_asked_for_utf8, true) => {
                self.put(&[&[IAC, SB, CHARSET], REQUEST_UTF8, &[IAC, SE]].concat());
            }
            (DO, CHARSET) => {}
            (DO, ECHO) if self.hides_input => self.has_agreed_to_hide = true,
            (DONT, ECHO) if mem::take(&mut self.has_agreed_to_hide) => {
                self.hides_input = false;
                self.put(&[IAC, WONT, ECHO]);
            }
            (DO, _) => self.put(&[IAC, WONT, option]),
            (WILL, _) => self.put(&[IAC, DONT, option]),
            _ => {}
        }
    }

    fn put(&mut self, bytes: &[u8]) {
        self.outgoing.extend_from_slice(bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(telnet: &mut Telnet, bytes: &[u8]) -> Vec<String> {
        bytes
            .iter()
            .filter_map(|&byte| telnet.receive(byte).unwrap())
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
        telnet.send("\n", true);
        telnet.outgoing.clear();
        lines(
            &mut telnet,
            &[IAC, DO, ECHO, IAC, DONT, ECHO, IAC, DONT, ECHO],
        );
        assert_eq!(*telnet.outgoing, [IAC, WONT, ECHO]);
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
