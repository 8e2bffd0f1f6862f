//! The script files. A thread reads those that have changed, and the game swaps them in between pulses.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use pulsewheel::pulse::{self, Remote};

use crate::text::plain;
use crate::world::World;

const LOOK_EVERY: Duration = Duration::from_millis(500);
const MOST_SCRIPTS: usize = 1_000;
/// Above any size that the engine accepts, so that it is the one to refuse a file.
const MOST_READ: u64 = 65 << 20;

const SAMPLES: [(&str, &str); 6] = [
    ("depths.lua", include_str!("../../scripts/depths.lua")),
    ("guard.lua", include_str!("../../scripts/guard.lua")),
    ("plague.lua", include_str!("../../scripts/plague.lua")),
    ("player.lua", include_str!("../../scripts/player.lua")),
    ("sword.lua", include_str!("../../scripts/sword.lua")),
    ("town.lua", include_str!("../../scripts/town.lua")),
];

#[derive(Clone, PartialEq)]
struct Version {
    path: PathBuf,
    modified: SystemTime,
    length: u64,
}

/// By the script's name.
type Listing = BTreeMap<String, Version>;

/// A script's name, and its new source unless it has been removed.
type Change = (String, Option<io::Result<Vec<u8>>>);

pub(crate) struct ScriptFolder {
    path: PathBuf,
    loaded: Listing,
}

impl ScriptFolder {
    /// With none `chosen`, it is a folder in `data`, which starts with the samples.
    pub(crate) fn open(chosen: Option<&Path>, data: &Path) -> Result<ScriptFolder> {
        let path = chosen.map_or_else(|| data.join("scripts"), Path::to_owned);
        if chosen.is_none() && !path.exists() {
            fs::create_dir(&path)
                .and_then(|()| {
                    SAMPLES
                        .iter()
                        .try_for_each(|(name, source)| fs::write(path.join(name), source))
                })
                .with_context(|| {
                    format!("cannot write the sample scripts to {}", path.display())
                })?;
        }
        Ok(ScriptFolder {
            path,
            loaded: Listing::new(),
        })
    }

    pub(crate) fn load_and_watch(mut self, world: &mut World, remote: Remote<World>) -> Result<()> {
        let listing = self
            .list()
            .with_context(|| format!("cannot read scripts from {}", self.path.display()))?;
        apply(world, self.changes(&listing, true));
        self.loaded = listing;
        let (ask, asked) = mpsc::sync_channel(1);
        world.reread_scripts = Some(ask);
        std::thread::Builder::new()
            .name("scripts".into())
            .spawn(move || self.watch(&asked, &remote))?;
        Ok(())
    }

    fn watch(mut self, asked: &Receiver<()>, remote: &Remote<World>) {
        let (mut last_seen, mut was_readable) = (self.loaded.clone(), true);
        loop {
            let is_forced = match asked.recv_timeout(LOOK_EVERY) {
                Err(RecvTimeoutError::Disconnected) => return,
                answer => answer.is_ok(),
            };
            // A folder that cannot be read for a moment must not unload everything.
            let listing = match self.list() {
                Ok(listing) => listing,
                Err(error) => {
                    if std::mem::replace(&mut was_readable, false) || is_forced {
                        let news = plain(&format!(
                            "The scripts in {} cannot be read: {error}",
                            self.path.display()
                        ));
                        tracing::error!("{news}");
                        _ = remote.request_reload(|world, _| world.tell_immortals(news));
                    }
                    continue;
                }
            };
            was_readable = true;
            // An editor may be halfway through saving, so wait until two looks agree.
            let is_settled = std::mem::replace(&mut last_seen, listing.clone()) == listing;
            if !is_forced && (!is_settled || listing == self.loaded) {
                continue;
            }
            let changes = self.changes(&listing, is_forced);
            match remote.request_reload(|world, _| apply(world, changes)) {
                Ok(()) => self.loaded = listing,
                Err(pulse::Error::Full) => {}
                Err(_) => return,
            }
        }
    }

    fn list(&self) -> io::Result<Listing> {
        let mut listing = Listing::new();
        for entry in fs::read_dir(&self.path)? {
            let path = entry?.path();
            let file_name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            if let Some(name) = file_name
                .strip_suffix(".lua")
                .filter(|name| !name.starts_with('.'))
                && let Some(file) = fs::metadata(&path).ok().filter(fs::Metadata::is_file)
            {
                listing.insert(
                    name.into(),
                    Version {
                        path,
                        modified: file.modified()?,
                        length: file.len(),
                    },
                );
            }
            if listing.len() > MOST_SCRIPTS {
                return Err(io::Error::other(format!(
                    "there are over {MOST_SCRIPTS} scripts"
                )));
            }
        }
        Ok(listing)
    }

    fn changes(&self, listing: &Listing, all: bool) -> Vec<Change> {
        let removed = self
            .loaded
            .keys()
            .filter(|name| !listing.contains_key(*name));
        let changed = listing
            .iter()
            .filter(|&(name, version)| all || self.loaded.get(name) != Some(version));
        let changed = changed.map(|(name, version)| (name.clone(), Some(read(&version.path))));
        removed
            .map(|name| (name.clone(), None))
            .chain(changed)
            .collect()
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut source = Vec::new();
    File::open(path)?.take(MOST_READ).read_to_end(&mut source)?;
    Ok(source)
}

fn apply(world: &mut World, changes: Vec<Change>) {
    let scripts = world.scripts.clone();
    for (name, source) in changes {
        world.script_complaints.remove(&name);
        let outcome = match source {
            None => Ok(if scripts.unload(world, &name) {
                "unloaded"
            } else {
                "gone"
            }),
            Some(Ok(source)) => scripts
                .load(world, &name, &source)
                .map(|()| "loaded")
                .map_err(|error| error.to_string()),
            Some(Err(error)) => Err(error.to_string()),
        };
        let news = plain(&match &outcome {
            Ok(state) => format!("Script {name} is {state}."),
            Err(error) => {
                format!("Script {name} is refused, and any older version runs on: {error}")
            }
        });
        match outcome {
            Ok(_) => tracing::info!("{news}"),
            Err(_) => tracing::error!("{news}"),
        }
        world.tell_immortals(news);
    }
}
