//! What the library logs. It is global, since a worker logs from a thread of its own.

use std::io::{self, Write};
use std::sync::{Mutex, Once};

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct ToLog;

impl Write for ToLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The lines that hold some text.
pub(crate) struct Log(String);

impl Log {
    pub(crate) fn about(text: &str) -> Log {
        static SUBSCRIBE: Once = Once::new();
        SUBSCRIBE.call_once(|| tracing_subscriber::fmt().with_writer(|| ToLog).init());
        Log(text.into())
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let log = String::from_utf8(LOG.lock().unwrap().clone()).unwrap();
        let lines = log.lines().filter(|line| line.contains(&self.0));
        Vec::from_iter(lines.map(str::to_owned))
    }
}
