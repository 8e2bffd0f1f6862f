//! A player who gives a command about once a second, and times each answer.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const WALKED: &[&str] = &["Exits:", "You cannot go"];
const CAST: &[&str] = &[
    "You begin to chant",
    "You have too little",
    "You are already",
    "You are too",
    "They are not here",
];

/// Each with the starts of its possible answers. None sets a wait, which would hold the next.
const COMMANDS: [(&str, &[&str]); 13] = [
    ("north", WALKED),
    ("east", WALKED),
    ("south", WALKED),
    ("west", WALKED),
    ("look", &["Exits:"]),
    ("score", &["You are Bot"]),
    ("say Well met, traveller.", &["You say,"]),
    (
        "kill a",
        &[
            "You attack",
            "They are not here",
            "You are doing",
            "Ghosts take",
        ],
    ),
    ("cast haste", CAST),
    ("cast bolt a", CAST),
    ("cast poison a", CAST),
    ("get a", &["You get", "That is not here", "You can carry"]),
    (
        "drop a",
        &["You drop", "You do not have", "There is no space"],
    ),
];

pub(super) struct Bot {
    stream: TcpStream,
    dice: fastrand::Rng,
}

impl Bot {
    pub(super) fn log_in(address: &str, number: u64) -> Bot {
        let stream = TcpStream::connect(address).expect("the server listens");
        stream
            .set_nodelay(true)
            .and_then(|()| stream.set_read_timeout(Some(Duration::from_secs(60))))
            .expect("it is open");
        let name = String::from_iter(
            [number / 676, number / 26, number].map(|digit| char::from(b'a' + (digit % 26) as u8)),
        );
        let mut bot = Bot {
            stream,
            dice: fastrand::Rng::with_seed(number),
        };
        bot.send(&format!("bot{name}\na bot's password\na bot's password"));
        bot.await_any(&["Repeat the password"]);
        // Stays about one hash ahead of the server, without waiting for a pulse.
        std::thread::sleep(Duration::from_millis(50));
        bot
    }

    /// Returns the time of each answer, in milliseconds.
    pub(super) fn play(mut self, end: Instant) -> Vec<f64> {
        self.send("time");
        self.await_any(&["It is hour"]);
        let mut answers_ms = Vec::new();
        while Instant::now() < end {
            std::thread::sleep(Duration::from_millis(self.dice.u64(250..1_500)));
            self.skip_unread();
            let ((command, answers), start) =
                (COMMANDS[self.dice.usize(..COMMANDS.len())], Instant::now());
            self.send(command);
            self.await_any(answers);
            answers_ms.push(start.elapsed().as_secs_f64() * 1e3);
        }
        answers_ms
    }

    fn send(&mut self, line: &str) {
        self.stream
            .write_all(format!("{line}\r\n").as_bytes())
            .expect("the bot is not dropped");
    }

    fn await_any(&mut self, parts: &[&str]) {
        let (mut seen, mut bytes) = (String::new(), [0; 8_192]);
        while !parts.iter().any(|part| seen.contains(part)) {
            let length = self.stream.read(&mut bytes).unwrap_or(0);
            assert!(length > 0, "none of {parts:?} came, after:\n{seen}");
            seen += &String::from_utf8_lossy(&bytes[..length]);
        }
    }

    /// Or an earlier message could pass for the answer.
    fn skip_unread(&mut self) {
        self.stream.set_nonblocking(true).expect("it is open");
        _ = self.stream.read_to_end(&mut Vec::new());
        self.stream.set_nonblocking(false).expect("it is open");
    }
}
