//! A telnet client that negotiates nothing.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::*;

pub(crate) const PASSWORD: &str = "correct hörse";

pub(crate) struct Player {
    pub(crate) stream: TcpStream,
    unread: Vec<u8>,
}

impl Player {
    pub(crate) fn connect(server: &Server) -> Player {
        let stream = TcpStream::connect(&server.telnet).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Player {
            stream,
            unread: Vec::new(),
        }
    }

    /// Makes the account if there is none.
    pub(crate) fn log_in(server: &Server, name: &str) -> Player {
        let mut player = Player::connect(server);
        let is_new = player.ask(name, "assword: ").contains("is new here");
        player.send(PASSWORD);
        if is_new {
            player.send(PASSWORD);
        }
        player.until("mv> ");
        player
    }

    pub(crate) fn send(&mut self, line: &str) {
        self.send_bytes(line.as_bytes());
    }

    pub(crate) fn send_bytes(&mut self, line: &[u8]) {
        self.stream.write_all(&[line, b"\r\n"].concat()).unwrap();
    }

    #[track_caller]
    pub(crate) fn ask(&mut self, line: &str, answer: &str) -> String {
        self.send(line);
        self.until(answer)
    }

    #[track_caller]
    pub(crate) fn until(&mut self, part: &str) -> String {
        String::from_utf8_lossy(&self.until_bytes(part.as_bytes())).into()
    }

    /// All that comes up to the end of `part`.
    #[track_caller]
    pub(crate) fn until_bytes(&mut self, part: &[u8]) -> Vec<u8> {
        let limit = Instant::now() + PATIENCE;
        loop {
            if let Some(start) = self
                .unread
                .windows(part.len())
                .position(|window| window == part)
            {
                return self.unread.drain(..start + part.len()).collect();
            }
            let mut bytes = [0; 16_384];
            let length = self.stream.read(&mut bytes).unwrap_or(0);
            let [wanted, seen] = [part, &self.unread].map(String::from_utf8_lossy);
            assert!(
                length > 0 && Instant::now() < limit,
                "no {wanted:?} in:\n{seen}"
            );
            self.unread.extend(&bytes[..length]);
        }
    }

    /// Reads until the server hangs up.
    #[track_caller]
    pub(crate) fn until_closed(mut self) -> String {
        let ending = self
            .stream
            .read_to_end(&mut self.unread)
            .map_err(|error| error.kind());
        assert!(
            matches!(ending, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)),
            "{ending:?}"
        );
        String::from_utf8_lossy(&self.unread).into()
    }
}
