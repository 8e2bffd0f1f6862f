//! Has the libraries' warnings and errors told as the command's own are.

use std::io::{self, Write};

use tracing_subscriber::filter::LevelFilter;

use crate::output;

struct Teller;

impl Write for Teller {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line);
        output::tell(&format!("warning: {}", text.trim()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn tell() {
    let bare = tracing_subscriber::fmt()
        .without_time()
        .with_level(false)
        .with_target(false);
    bare.with_max_level(LevelFilter::WARN)
        .with_writer(|| Teller)
        .init();
}
