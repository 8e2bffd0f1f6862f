//! The game on a manual clock and a real database, with links in place of sockets. The tests of the
//! whole program are with the `pulsewheel` command.

mod affects;
mod areas;
mod cadences;
mod crashing;
mod daze;
mod deaths;
mod files;
#[cfg(unix)] // Windows lets nobody delete or replace a database that is open.
mod keeping;
mod playing;
mod returning;
mod saving;
mod scale;
mod scripts;
mod soak;

use std::sync::mpsc;

use pulsewheel::calendar::GameTime;
use pulsewheel::pulse::PulseLoop;
use pulsewheel::{ManualClock, Tick};
use pulsewheel_durable::rusqlite::Connection;
use pulsewheel_toml::TomlFile;
use tempfile::TempDir;
use tokio::sync::mpsc::{Sender, UnboundedReceiver};

use crate::server;
use crate::store::Database;
use crate::text::Name;
use crate::world::{Arrival, Atlas, CharacterId, Link, World};

const HOUR: u64 = 240;

/// One room with a guard and one of each of the town's items, then a forest, then a lake.
const SMALL: &str = r#"area = [
    { name = "town", rooms = 1, mobs = 1, objects = 4 },
    { name = "forest", rooms = 4 },
    { name = "lake", rooms = 4 },
]"#;

struct Rig {
    game: PulseLoop<World>,
    arrive: mpsc::Sender<Arrival>,
    database: Database,
    folder: TempDir,
}

struct Client {
    who: CharacterId,
    typed: Sender<String>,
    shown: UnboundedReceiver<(String, tokio::sync::OwnedSemaphorePermit)>,
}

impl Rig {
    /// Odin is immortal.
    fn new(world: &str, config: &str) -> Rig {
        let mut rig = Rig::open(TempDir::new().unwrap(), world, config);
        // A new world would take its date from the real time.
        rig.world()
            .calendar
            .set(Tick(0), GameTime::default())
            .unwrap();
        rig
    }

    fn open(folder: TempDir, world: &str, config: &str) -> Rig {
        let config = TomlFile::new("config", format!("immortals = ['odin']\n{config}"))
            .parse()
            .unwrap();
        let atlas = Atlas::read(&TomlFile::new("world", world)).unwrap();
        let (database, (arrive, arrivals)) =
            (Database::open(folder.path()).unwrap(), mpsc::channel());
        let mut game =
            server::assemble(config, atlas, &database, arrivals, ManualClock::new()).unwrap();
        game.parts().0.dice.seed(1);
        game.pulse();
        Rig {
            game,
            arrive,
            database,
            folder,
        }
    }

    /// Shuts down in good order.
    fn close(mut self) -> TempDir {
        server::shut_down(self.world()).unwrap();
        drop((self.game, self.database));
        self.folder
    }

    fn world(&mut self) -> &mut World {
        self.game.parts().0
    }

    fn run(&mut self, pulses: u64) {
        (0..pulses).for_each(|_| self.game.pulse());
        assert_eq!(self.game.context().profiler().totals().panics, 0);
    }

    fn join(&mut self, name: &str) -> Client {
        self.try_join(name).unwrap()
    }

    /// `None` if the player left again in the same pulse.
    fn try_join(&mut self, name: &str) -> Option<Client> {
        let (name, (link, typed, shown)) = (name.parse::<Name>().unwrap(), Link::new());
        self.arrive
            .send(Arrival {
                name: name.clone(),
                link,
            })
            .unwrap();
        self.run(1);
        Some(Client {
            who: self.world().find_player(&name)?,
            typed,
            shown,
        })
    }

    /// Runs a pulse for each of the commands, and returns what they showed.
    fn play(&mut self, client: &mut Client, commands: &str) -> String {
        client.heard();
        commands
            .split(';')
            .for_each(|command| client.typed.try_send(command.into()).unwrap());
        self.run(commands.split(';').count() as u64);
        client.heard()
    }

    /// Runs pulses until `client` hears `part`, and returns how many that took.
    #[track_caller]
    fn until(&mut self, client: &mut Client, part: &str) -> u64 {
        let heard = (1..=30 * HOUR).find(|_| {
            self.run(1);
            client.heard().contains(part)
        });
        heard.unwrap_or_else(|| panic!("{part:?} was never heard"))
    }

    /// The pulses from the command to its effect.
    #[track_caller]
    fn casting_time(&mut self, client: &mut Client) -> u64 {
        assert_has(&self.play(client, "cast bless"), "You begin to chant.");
        self.until(client, "Your spell takes effect.")
    }

    fn script(&mut self, name: &str, source: &str) {
        let world = self.world();
        world
            .scripts
            .clone()
            .load(world, name, source.as_bytes())
            .unwrap();
    }

    fn load_samples(&mut self) {
        let folder = crate::scripting::ScriptFolder::open(None, self.folder.path()).unwrap();
        let (world, context) = self.game.parts();
        folder.load_and_watch(world, context.remote()).unwrap();
        assert_eq!(world.scripts.stats().len(), 6);
    }
}

impl Client {
    fn heard(&mut self) -> String {
        std::iter::from_fn(|| Some(self.shown.try_recv().ok()?.0)).collect()
    }
}

fn with_bob() -> (Rig, Client) {
    let mut rig = Rig::new(SMALL, "");
    let bob = rig.join("bob");
    (rig, bob)
}

fn sql(folder: &TempDir) -> Connection {
    Connection::open(folder.path().join("game.db")).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
