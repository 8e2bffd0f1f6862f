//! What happens to the game's files behind the server's back.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::saving::wait_for;
use super::*;

impl Rig {
    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Stops with no last save.
    fn crash(self) -> TempDir {
        drop((self.game, self.database));
        self.folder
    }

    /// Returns all that the player heard meanwhile.
    #[track_caller]
    fn save(&mut self, client: &mut Client, commands: &str, answer: &str) -> String {
        for command in commands.split(';').chain(["save"]) {
            client.typed.try_send(command.into()).unwrap();
        }
        wait_for(self, client, answer)
    }

    fn back_up(&self) -> PathBuf {
        let backup = self.file("backup.db");
        let vacuum = sql(&self.folder).execute("VACUUM INTO ?1", [backup.to_str()]);
        vacuum.unwrap();
        backup
    }
}

fn with_odin() -> (Rig, Client) {
    let mut rig = Rig::new(SMALL, "");
    let mut odin = rig.join("odin");
    rig.save(&mut odin, "get sword", "Saved.");
    rig.world().saver.wait_for_batch().unwrap();
    (rig, odin)
}

#[track_caller]
fn assert_odin_has_both(folder: TempDir) {
    let mut rig = Rig::open(folder, SMALL, "");
    let mut odin = rig.join("odin");
    let carried = rig.play(&mut odin, "inventory");
    assert_has(&carried, "sword");
    assert_has(&carried, "flask");
}

fn writable(path: &Path) -> File {
    File::options().write(true).open(path).unwrap()
}

fn refusal(folder: &TempDir) -> String {
    format!("{:#}", Database::open(folder.path()).err().unwrap())
}

#[test]
fn all_that_was_loaded_is_written_again_though_the_world_has_no_use_for_it() {
    let folder = TempDir::new().unwrap();
    let sample = include_str!("game.v1.sql");
    sql(&folder).execute_batch(sample).unwrap();
    sql(&folder)
        .execute("UPDATE pulsewheel_deadlines SET ready_at = 1e17", [])
        .unwrap();
    let counts = |folder: &TempDir| {
        let tables = "accounts players items spirits auction clock scripts pulsewheel_deadlines";
        Vec::from_iter(tables.split(' ').map(|table| {
            let count = format!("SELECT count(*) FROM {table}");
            sql(folder)
                .query_row(&count, [], |row| row.get::<_, u32>(0))
                .unwrap()
        }))
    };
    let before = counts(&folder);
    assert!(!before.contains(&0));

    let rig = Rig::open(folder, "area = [{ name = 'elsewhere', rooms = 1 }]", "");
    fs::remove_file(rig.file("game.db")).unwrap();
    assert_eq!(counts(&rig.close()), before);
}

#[test]
fn damage_is_mended_before_a_save_is_confirmed() {
    let mishaps: [(_, fn(&Path)); 4] = [
        ("game.db", |it| writable(it).set_len(50).unwrap()),
        ("game.db", |it| {
            let length = fs::metadata(it).unwrap().len();
            writable(it).set_len(length - 1).unwrap();
        }),
        ("game.db", |it| {
            writable(it).write_all_at(&[7; 20_000], 4_096).unwrap()
        }),
        ("game.db-shm", |it| fs::remove_file(it).unwrap()),
    ];
    for (name, mishap) in mishaps {
        let (mut rig, mut odin) = with_odin();
        mishap(&rig.file(name));
        let heard = rig.save(&mut odin, "get flask", "Saved.");
        assert_has(&heard, "written to game.db again");
        assert_odin_has_both(rig.crash());
    }
}

#[test]
fn a_file_that_is_cut_in_the_middle_of_a_save_is_mended() {
    let (mut rig, mut odin) = with_odin();
    rig.save(&mut odin, "get flask", "Saved.");
    for round in 0..30 {
        rig.play(&mut odin, "save");
        std::thread::sleep(std::time::Duration::from_micros(round * 100));
        let length = [0, 50, 9_000][round as usize % 3];
        writable(&rig.file("game.db")).set_len(length).unwrap();
        wait_for(&mut rig, &mut odin, "written to game.db again");
        _ = rig.world().saver.wait_for_batch();
    }
    assert_odin_has_both(rig.crash());
}

#[test]
fn a_log_that_a_reader_has_held_back_may_be_cut_or_deleted() {
    let mishaps: [fn(&Path); 2] = [
        |log| writable(log).set_len(0).unwrap(),
        |log| fs::remove_file(log).unwrap(),
    ];
    for mishap in mishaps {
        let (mut rig, mut odin) = with_odin();
        let reader = sql(&rig.folder);
        reader
            .execute_batch("BEGIN; SELECT count(*) FROM items")
            .unwrap();
        rig.save(&mut odin, "get flask", "Saved.");
        rig.world().saver.wait_for_batch().unwrap();
        assert!(fs::metadata(rig.file("game.db-wal")).unwrap().len() > 0);
        mishap(&rig.file("game.db-wal"));
        wait_for(&mut rig, &mut odin, "written to game.db again");
        drop(reader);
        assert_odin_has_both(rig.crash());
    }
}

#[test]
fn an_auction_goes_on_in_the_new_file() {
    let mut rig = Rig::new(SMALL, "every.auction = 1");
    let mut odin = rig.join("odin");
    rig.save(&mut odin, "get sword;auction sword", "Saved.");
    fs::remove_file(rig.file("game.db")).unwrap();
    wait_for(&mut rig, &mut odin, "goes unsold");
}

#[test]
fn another_database_is_left_alone_until_it_is_taken_away() {
    let ways: [fn(&Path, &Path); 2] = [
        |backup, game| fs::rename(backup, game).unwrap(),
        |backup, game| _ = fs::copy(backup, game).unwrap(),
    ];
    for put in ways {
        let (mut rig, mut odin) = with_odin();
        let (backup, game) = (rig.back_up(), rig.file("game.db"));
        let bytes = fs::read(&backup).unwrap();
        rig.save(&mut odin, "get flask", "Saved.");
        rig.world().saver.wait_for_batch().unwrap();
        put(&backup, &game);
        let heard = rig.save(&mut odin, "look", "Saving is failing.");
        assert!(!heard.contains("Saved."));
        assert!(fs::read(&game).unwrap() == bytes);
        assert!(!rig.file("game.db-wal").exists());

        fs::remove_file(&game).unwrap();
        wait_for(&mut rig, &mut odin, "Saved.");
        assert_odin_has_both(rig.crash());
    }
}

#[test]
fn a_backup_that_sqlite_has_restored_is_left_alone() {
    let (mut rig, mut odin) = with_odin();
    // As `.restore` does, it changes the header and the rows in one transaction.
    let restore = "BEGIN IMMEDIATE; PRAGMA application_id = 0; DELETE FROM items; COMMIT";
    sql(&rig.folder).execute_batch(restore).unwrap();
    rig.save(&mut odin, "get flask", "Saving is failing.");
    let items = sql(&rig.crash()).query_row("SELECT count(*) FROM items", [], |row| row.get(0));
    assert_eq!(items, Ok(0));
}

#[test]
fn an_operators_own_work_is_no_mishap_and_is_kept() {
    let (mut rig, mut odin) = with_odin();
    let game = rig.file("game.db");
    fs::set_permissions(&game, fs::Permissions::from_mode(0o600)).unwrap();
    let outside = sql(&rig.folder);
    for work in [
        "INSERT INTO accounts VALUES ('Ann', hex(zeroblob(50000)))",
        "UPDATE accounts SET password_hash = ''; PRAGMA wal_checkpoint(PASSIVE)",
        "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)",
    ] {
        outside.execute_batch(work).unwrap();
        assert!(Command::new("touch").arg(&game).status().unwrap().success());
        assert!(!rig.save(&mut odin, "look", "Saved.").contains("game.db"));
    }
    drop(outside);

    fs::remove_file(&game).unwrap();
    let folder = rig.close();
    let name = sql(&folder).query_row("SELECT name FROM accounts", [], |row| row.get(0));
    assert_eq!(name, Ok(String::from("Ann")));
    assert_eq!(fs::metadata(&game).unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_lost_lock_is_taken_again() {
    let (mut rig, mut odin) = with_odin();
    fs::remove_file(rig.file("lock")).unwrap();
    rig.save(&mut odin, "look", "Saved.");
    assert_has(&refusal(&rig.folder), "another server is using it");
}

#[test]
fn a_link_to_the_game_stays_a_link() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let target = elsewhere.path().join("world.db");
    symlink(&target, folder.path().join("game.db")).unwrap();
    let mut rig = Rig::open(folder, SMALL, "");
    let mut odin = rig.join("odin");
    assert!(
        !rig.save(&mut odin, "get sword", "Saved.")
            .contains("game.db")
    );
    fs::remove_file(&target).unwrap();
    rig.save(&mut odin, "get flask", "Saved.");
    assert!(target.exists() && rig.file("game.db").is_symlink());
    assert_odin_has_both(rig.crash());
}

#[test]
fn the_remains_of_a_game_do_not_begin_a_new_world() {
    let folder = TempDir::new().unwrap();
    let [game, log] = ["game.db", "game.db-wal"].map(|name| folder.path().join(name));
    fs::write(&log, "frames").unwrap();
    assert_has(&refusal(&folder), "game.db is missing, but game.db-wal");
    for (stump, complaint) in [("", "length of 0,"), ("S", "length of 1,")] {
        fs::write(&game, stump).unwrap();
        assert_has(&refusal(&folder), complaint);
    }
    assert_eq!(fs::read(&log).unwrap(), b"frames");
}

#[test]
fn a_new_world_begins_after_a_crash_in_the_first_start_or_once_the_game_is_deleted() {
    let folder = TempDir::new().unwrap();
    for name in ["lock", "game.db-draft", "game.db-draft-wal"] {
        fs::write(folder.path().join(name), "half").unwrap();
    }
    let mut rig = Rig::open(folder, SMALL, "");
    rig.join("bob");
    assert!(!rig.file("game.db-draft").exists());

    let folder = rig.close();
    fs::remove_file(folder.path().join("game.db")).unwrap();
    assert!(Rig::open(folder, SMALL, "").world().absent.is_empty());
}
