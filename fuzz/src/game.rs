//! The example server on a manual clock, with no sockets.

use std::sync::mpsc;

use anyhow::Result;
use pulsewheel::ManualClock;
use pulsewheel::pulse::PulseLoop;
use pulsewheel_toml::TomlFile;
use tempfile::TempDir;

use crate::config::Config;
use crate::store::Database;
use crate::world::{Arrival, Atlas, Link, World};
use crate::{server, text};

const HAMLET: &str = include_str!("../../crates/pulsewheel-mud/worlds/hamlet.toml");

pub struct Game {
    game: PulseLoop<World>,
    arrive: mpsc::Sender<Arrival>,
    database: Database,
    folder: TempDir,
}

impl Game {
    /// Everyone called Odin is immortal.
    pub fn hamlet() -> Game {
        Game::with_config("immortals = ['odin']").unwrap()
    }

    pub fn with_config(config: &str) -> Result<Game> {
        let config = TomlFile::new("config", config).parse()?;
        Game::start(config, Atlas::read(&TomlFile::new("world", HAMLET))?)
    }

    /// A large world is read but not started, which would only be slow.
    pub fn with_world(world: &str) -> Result<Game> {
        let atlas = Atlas::read(&TomlFile::new("world", world))?;
        let sizes = atlas.areas.iter().map(|area| &area.plan);
        let things: u32 = sizes.map(|it| it.rooms + it.mobs + it.objects).sum();
        anyhow::ensure!(things < 2_000);
        Game::start(Config::default(), atlas)
    }

    fn start(config: Config, atlas: Atlas) -> Result<Game> {
        let (folder, (arrive, arrivals)) = (TempDir::new()?, mpsc::channel());
        let database = Database::open(folder.path())?;
        Ok(Game {
            game: server::assemble(config, atlas, &database, arrivals, ManualClock::new())?,
            arrive,
            database,
            folder,
        })
    }

    /// Logs in, types a line on each pulse, and hangs up.
    pub fn play<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        let (name, (link, typed, mut shown)) = ("odin".parse().unwrap(), Link::new());
        self.arrive.send(Arrival { name, link }).unwrap();
        for line in lines {
            _ = typed.try_send(text::plain(line));
            self.game.pulse();
            while let Ok((output, _)) = shown.try_recv() {
                assert!(!output.contains(|c: char| c.is_control() && c != '\n'));
            }
        }
        self.game.pulse();
        let (world, context) = self.game.parts();
        context.check_invariants(world).unwrap();
    }

    pub fn close(mut self) {
        server::shut_down(self.game.parts().0).unwrap();
    }
}
