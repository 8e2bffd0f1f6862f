#![no_main]

use std::io::{Read, Write};
use std::net::TcpStream;

use pulsewheel_console::{Capture, Console, ConsoleConfig};

const PATHS: [&str; 5] = [
    "/api/status",
    "/api/trace",
    "/page/live",
    "/page/tables",
    "/page/pulses/1",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(capture) = Capture::from_bytes(bytes) else {
        return;
    };
    if let Some(workload) = capture.workload() {
        workload.parse::<toml::Table>().unwrap();
    }

    let config = ConsoleConfig::default().address(([127, 0, 0, 1], 0));
    let console = Console::view(config, capture).unwrap();
    let mut socket = TcpStream::connect(console.address()).unwrap();
    let requests = PATHS.map(|path| format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n"));
    let requests = requests.join("\r\n") + "Connection: close\r\n\r\n";
    socket.write_all(requests.as_bytes()).unwrap();
    let mut answers = String::new();
    socket.read_to_string(&mut answers).unwrap();
    assert!(answers.matches("HTTP/1.1 200 OK\r\n").count() >= PATHS.len() - 1);
});
