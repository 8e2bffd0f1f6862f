//! A tape's bytes: a magic number and a version, and then frames, each with a length and a checksum.
//!
//! A frame stands alone, so whatever a crash leaves of the last one spoils none before it.

use std::io::{self, BufRead, BufReader, Read};

use serde::{Deserialize, Serialize};

use super::Error;
use crate::deck::Record;
use crate::pulse::Opening;

const MAGIC: [u8; 4] = *b"PWTP";
const VERSION: u32 = 1;
/// The body's length, its checksum, and the checksum of those two.
const HEAD_BYTES: usize = 12;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Frame {
    /// The first, with what the host starts from.
    #[serde(rename = "o")]
    Opening(Box<Opening>, #[serde(with = "serde_bytes")] Vec<u8>),
    #[serde(rename = "r")]
    Record(Record),
    /// The last, with the reason if the recording failed.
    #[serde(rename = "e")]
    End(Option<String>),
}

impl Frame {
    pub(super) fn write(&self, bytes: &mut Vec<u8>) -> io::Result<()> {
        if let Frame::Opening(..) = self {
            bytes.extend(MAGIC.into_iter().chain(VERSION.to_le_bytes()));
        }
        let start = bytes.len();
        bytes.extend([0; HEAD_BYTES]);
        rmp_serde::encode::write(bytes, self).map_err(io::Error::other)?;
        let (head, body) = bytes[start..].split_at_mut(HEAD_BYTES);
        let length = u32::try_from(body.len()).map_err(|_| io::ErrorKind::FileTooLarge)?;
        head[..4].copy_from_slice(&length.to_le_bytes());
        head[4..8].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        let checksum = crc32fast::hash(&head[..8]);
        head[8..].copy_from_slice(&checksum.to_le_bytes());
        Ok(())
    }
}

pub(super) struct Frames {
    reader: BufReader<Box<dyn Read + Send>>,
    /// Where the frame that was last read begins, and where the next does.
    offsets: (u64, u64),
    bytes: Vec<u8>,
}

impl Frames {
    pub(super) fn open(reader: Box<dyn Read + Send>) -> Result<Frames, Error> {
        let mut frames = Frames {
            reader: BufReader::new(reader),
            offsets: (0, 0),
            bytes: Vec::new(),
        };
        let is_whole = frames.fill(8)?;
        if !frames.bytes.iter().zip(&MAGIC).all(|(a, b)| a == b) {
            return Err(Error::WrongFormat);
        }
        match is_whole.then(|| frames.word(1)).ok_or(Error::Empty)? {
            0 => Err(frames.damaged("its version is 0")),
            1..=VERSION => Ok(frames),
            found => Err(Error::Newer {
                found,
                supported: VERSION,
            }),
        }
    }

    /// `None` where the bytes stop, even in the middle of a frame.
    pub(super) fn next(&mut self) -> Result<Option<Frame>, Error> {
        self.offsets.0 = self.offsets.1;
        if !self.fill(HEAD_BYTES as u32)? {
            return Ok(None);
        }
        let [length, checksum, own_checksum] = [0, 1, 2].map(|place| self.word(place));
        if crc32fast::hash(&self.bytes[..8]) != own_checksum {
            return self.unwritten_or_damaged();
        }
        if !self.fill(length)? {
            return Ok(None);
        }
        if crc32fast::hash(&self.bytes) != checksum {
            return self.unwritten_or_damaged();
        }
        rmp_serde::from_slice(&self.bytes)
            .map(Some)
            .map_err(|error| self.damaged(error))
    }

    pub(super) fn damaged(&self, what: impl ToString) -> Error {
        let (offset, what) = (self.offsets.0, crate::deck::printable(&what.to_string()));
        Error::Damaged { offset, what }
    }

    /// A machine that loses power may leave zeros where the last blocks were to go.
    fn unwritten_or_damaged(&mut self) -> Result<Option<Frame>, Error> {
        let mut is_blank = self.bytes.last() == Some(&0);
        while is_blank && let rest @ [_, ..] = self.reader.fill_buf()? {
            let length = rest.len();
            is_blank = rest.iter().all(|&byte| byte == 0);
            self.reader.consume(length);
        }
        match is_blank {
            true => Ok(None),
            false => Err(self.damaged("a checksum does not match")),
        }
    }

    /// Returns whether there were that many. It allocates only for those that there are.
    fn fill(&mut self, length: u32) -> io::Result<bool> {
        self.bytes.clear();
        let read = (self.reader.by_ref().take(length.into())).read_to_end(&mut self.bytes)?;
        self.offsets.1 += read as u64;
        Ok(read == length as usize)
    }

    fn word(&self, place: usize) -> u32 {
        u32::from_le_bytes(self.bytes.as_chunks().0[place])
    }
}
