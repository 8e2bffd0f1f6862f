//! The folder of captures. A file appears in it whole or not at all, and what is kept is decided
//! from the files' names alone, so it holds over restarts. A file with any other name is never touched.

use std::cmp::Reverse;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::contents::Reason;
use super::{Contents, format};

const ENDING: &str = ".capture";
const UNFINISHED: (&str, &str) = (".pulsewheel-", ".capture-part");
/// Of each reason.
const LATEST_KEPT: usize = 8;
/// Of overflows, beside the latest. They age out, or last night's would have to beat last year's.
const LONGEST_KEPT: usize = 8;
const LONGEST_KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3_600);

pub(super) struct Folder(pub(super) PathBuf);

impl Folder {
    /// Makes it, and removes what a killed writer left.
    pub(super) fn prepare(&self) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        for name in self.file_names()? {
            if name.starts_with(UNFINISHED.0) && name.ends_with(UNFINISHED.1) {
                let path = self.0.join(name);
                // One that is locked is being written by another game.
                if File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
                    _ = fs::remove_file(path);
                }
            }
        }
        Ok(())
    }

    /// Returns the file's name.
    pub(super) fn store(&self, contents: Contents) -> io::Result<String> {
        let name = Name {
            at: contents.moment.at,
            reason: contents.moment.reason,
            work_ms: contents.work_ms() as u64,
        }
        .to_string();
        let bytes = format::write(contents)?;
        self.prepare()?;
        let mut file = tempfile::Builder::new()
            .prefix(UNFINISHED.0)
            .suffix(UNFINISHED.1)
            .tempfile_in(&self.0)?;
        _ = file.as_file().try_lock();
        file.as_file_mut().write_all(&bytes)?;
        file.as_file().sync_all()?;
        file.persist(self.0.join(&name))?;
        // Not every system can sync a folder, and the file is there already.
        _ = File::open(&self.0).and_then(|folder| folder.sync_all());
        Ok(name)
    }

    /// `newest` is spared, in case the clock has been put back.
    pub(super) fn prune(&self, newest: &str) -> io::Result<()> {
        let names = self.file_names()?;
        let ours = names.iter().filter_map(|name| Name::parse(name));
        for name in surplus(ours.collect(), SystemTime::now()) {
            let name = name.to_string();
            if name != newest {
                fs::remove_file(self.0.join(name))?;
            }
        }
        Ok(())
    }

    fn file_names(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.0)?.flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_file()));
        Ok(Vec::from_iter(
            files.flat_map(|file| file.file_name().into_string()),
        ))
    }
}

fn surplus(mut names: Vec<Name>, now: SystemTime) -> Vec<Name> {
    names.sort_by_key(|name| Reverse(name.at));
    let mut seen = [0; 3];
    names.retain(|name| {
        seen[name.reason as usize] += 1;
        seen[name.reason as usize] > LATEST_KEPT
    });
    let competes =
        |name: &Name| name.reason == Reason::Overflow && name.at + LONGEST_KEPT_FOR > now;
    let (mut overflows, mut surplus): (Vec<_>, Vec<_>) = names.into_iter().partition(competes);
    overflows.sort_by_key(|name| Reverse(name.work_ms));
    surplus.extend(overflows.into_iter().skip(LONGEST_KEPT));
    surplus
}

/// Such as `2026-03-01T03-12-45.123456Z-overflow-312ms.capture`. It has no text of the game's.
#[derive(Clone, Copy)]
struct Name {
    at: SystemTime,
    reason: Reason,
    work_ms: u64,
}

impl Name {
    fn parse(text: &str) -> Option<Name> {
        let (at, reason) = text.strip_suffix(ENDING)?.split_once("Z-")?;
        let (date, time) = at.split_once('T')?;
        let at = humantime::parse_rfc3339(&format!("{date}T{}Z", time.replace('-', ":"))).ok()?;
        let (reason, work_ms) = match reason {
            "hang" => (Reason::Hang, 0),
            "request" => (Reason::Request, 0),
            _ => {
                let work_ms = reason.strip_prefix("overflow-")?.strip_suffix("ms")?;
                (Reason::Overflow, work_ms.parse().ok()?)
            }
        };
        Some(Name {
            at,
            reason,
            work_ms,
        })
        .filter(|name| name.to_string() == text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Windows allows no colon in a name.
        let at = humantime::format_rfc3339_micros(self.at)
            .to_string()
            .replace(':', "-");
        match self.reason {
            Reason::Overflow => write!(f, "{at}-overflow-{}ms{ENDING}", self.work_ms),
            Reason::Hang => write!(f, "{at}-hang{ENDING}"),
            Reason::Request => write!(f, "{at}-request{ENDING}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds a capture each minute, pruning as it goes. Returns the minutes of those that are left.
    fn kept(minutes: u64, capture: impl Fn(u64) -> (Reason, u64)) -> Vec<u64> {
        let time = |minute: u64| SystemTime::UNIX_EPOCH + Duration::from_secs(60 * minute);
        let mut names = Vec::new();
        for minute in 0..minutes {
            let (at, (reason, work_ms)) = (time(minute), capture(minute));
            names.push((
                minute,
                Name {
                    at,
                    reason,
                    work_ms,
                },
            ));
            let gone = surplus(names.iter().map(|it| it.1).collect(), at);
            names.retain(|(_, name)| gone.iter().all(|it| it.at != name.at));
            assert!(names.len() <= 32);
        }
        names.into_iter().map(|(minute, _)| minute).collect()
    }

    #[test]
    fn small_overflows_and_requests_push_out_neither_a_big_spike_nor_a_hang() {
        let night = |minute| match minute {
            5 => (Reason::Overflow, 2_000),
            6 => (Reason::Hang, 0),
            _ if minute % 2 == 0 => (Reason::Request, 0),
            _ => (Reason::Overflow, 60),
        };
        let kept = kept(1_000, night);
        assert_eq!((&kept[..2], kept.len()), (&[5, 6][..], 25));
        assert_eq!(kept[9..], Vec::from_iter(984..1_000));
    }

    #[test]
    fn last_months_spikes_make_way_for_last_nights() {
        let month = |minute| match minute {
            0..20 => (Reason::Overflow, 9_000),
            11_000 => (Reason::Overflow, 500),
            _ => (Reason::Overflow, 60),
        };
        assert_eq!(kept(11_500, month)[0], 11_000);
    }
}
