//! The hook and the log concern the whole process, so this test has one to itself.

use std::fmt::Debug;
use std::sync::mpsc::{self, Sender};

use pulsewheel::mailbox::Mailbox;
use pulsewheel_durable::{Error, Queue, Store, Worker};
use tracing::field::Field;
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

struct Panics(Sender<String>);

impl<S: Subscriber> Layer<S> for Panics {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = String::new();
        event
            .record(&mut |field: &Field, value: &dyn Debug| line += &format!("{field}={value:?} "));
        if event.metadata().target() == "pulsewheel::panic" {
            self.0.send(line).unwrap();
        }
    }
}

#[test]
fn a_request_that_panics_is_logged_with_its_place_and_within_the_limit() {
    let (sender, lines) = mpsc::channel();
    let subscriber = tracing_subscriber::registry().with(Panics(sender));
    tracing::subscriber::set_global_default(subscriber).unwrap();
    pulsewheel::silence_caught_panics();
    let folder = tempfile::tempdir().unwrap();
    let address = format!("sqlite:{}", folder.path().join("game.db").display());
    let (store, mailbox) = (Store::open(&address).unwrap(), Mailbox::new());
    let worker = Worker::spawn(store, Queue::default(), mailbox.sender(), |it| it).unwrap();

    for _ in 0..100 {
        let answer = worker.run::<()>(|_, _| panic!("a bug")).wait();
        assert!(matches!(answer, Err(Error::Panicked)));
    }
    let lines = Vec::from_iter(lines.try_iter());
    // A machine that stalls earns more than the first five.
    assert!((5..50).contains(&lines.len()), "{lines:?}");
    let part = format!(
        r#"category=worker name="request" cause="a bug" at="{}:"#,
        file!()
    );
    assert!(lines[0].contains(&part), "{lines:?}");
}
