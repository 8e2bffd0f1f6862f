//! An empty store of either kind, with a queue on a manual clock.

use std::sync::{Arc, Mutex};

use pulsewheel_durable::Entry;

use crate::*;

/// Makes a test for each store out of each function that takes a [`Rig`].
macro_rules! on_each_store {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {$(
            #[test]
            fn $test() {
                super::$test(crate::Rig::sqlite());
            }
        )+}

        #[cfg(feature = "postgres")]
        mod postgres {$(
            #[test]
            #[ignore = "needs PostgreSQL"]
            fn $test() {
                super::$test(crate::Rig::postgres());
            }
        )+}
    };
}
pub(crate) use on_each_store;

type CleanUp = Box<dyn FnOnce(&mut Store)>;

pub(crate) struct Rig {
    pub(crate) store: Store,
    pub(crate) queue: Queue,
    pub(crate) address: String,
    now: Arc<Mutex<Timestamp>>,
    /// Removes the database.
    clean_up: Option<CleanUp>,
}

impl Rig {
    pub(crate) fn sqlite() -> Rig {
        let folder = tempfile::tempdir().unwrap();
        Rig::open(
            format!("sqlite:{}", folder.path().join("game.db").display()),
            |_| drop(folder),
        )
    }

    #[cfg(feature = "postgres")]
    pub(crate) fn postgres() -> Rig {
        let server = std::env::var("PULSEWHEEL_TEST_POSTGRES")
            .expect("PULSEWHEEL_TEST_POSTGRES should hold a URL");
        let schema = format!("test_{}", fastrand::u64(..));
        let joint = if server.contains('?') { '&' } else { '?' };
        let mut admin = Store::open(&server).unwrap();
        admin
            .postgres()
            .unwrap()
            .batch_execute(&format!("CREATE SCHEMA {schema}"))
            .unwrap();
        Rig::open(
            format!("{server}{joint}options=-csearch_path%3D{schema}"),
            move |store| {
                _ = store
                    .postgres()
                    .map(|client| client.batch_execute(&format!("DROP SCHEMA {schema} CASCADE")));
            },
        )
    }

    fn open(address: String, clean_up: impl FnOnce(&mut Store) + 'static) -> Rig {
        let now = Arc::new(Mutex::new(time("2030-01-01T12:00:00Z")));
        let reading = Arc::clone(&now);
        let queue = Queue::default().clock(move || *reading.lock().unwrap());
        Rig {
            store: Store::open(&address).unwrap(),
            queue,
            address,
            now,
            clean_up: Some(Box::new(clean_up)),
        }
    }

    pub(crate) fn is_sqlite(&self) -> bool {
        self.address.starts_with("sqlite")
    }

    pub(crate) fn now(&self) -> Timestamp {
        *self.now.lock().unwrap()
    }

    pub(crate) fn set_time(&self, time: Timestamp) {
        *self.now.lock().unwrap() = time;
    }

    pub(crate) fn wait(&self, secs: u64) {
        self.set_time(self.now() + seconds(secs));
    }

    pub(crate) fn put(&mut self, deadline: Deadline) {
        let put = self
            .queue
            .put(&mut self.store, &deadline, IfExists::Replace);
        assert_ne!(put.unwrap(), Put::Kept);
    }

    pub(crate) fn get(&mut self, key: &str) -> Option<Entry> {
        self.queue.get(&mut self.store, key).unwrap()
    }

    pub(crate) fn claim(&mut self) -> Vec<Delivery> {
        self.queue.claim(&mut self.store, 100).unwrap()
    }

    pub(crate) fn claim_one(&mut self) -> Delivery {
        let [delivery] = self.claim().try_into().unwrap();
        delivery
    }

    pub(crate) fn acknowledge(&mut self, delivery: &Delivery) -> Result<(), Error> {
        self.queue.acknowledge(&mut self.store, delivery)
    }

    /// Claims and acknowledges until nothing is due.
    pub(crate) fn take_all(&mut self) -> Vec<Delivery> {
        let mut taken = Vec::new();
        while let batch @ [_, ..] = &self.claim()[..] {
            assert_eq!(
                self.queue.acknowledge_all(&mut self.store, batch).unwrap(),
                batch.len()
            );
            taken.extend_from_slice(batch);
        }
        taken
    }

    pub(crate) fn script(&mut self, statements: &str) {
        #[cfg(feature = "postgres")]
        if !self.is_sqlite() {
            return self
                .store
                .postgres()
                .unwrap()
                .batch_execute(statements)
                .unwrap();
        }
        self.store
            .sqlite()
            .unwrap()
            .execute_batch(statements)
            .unwrap();
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if let Some(clean_up) = self.clean_up.take() {
            clean_up(&mut self.store);
        }
    }
}
