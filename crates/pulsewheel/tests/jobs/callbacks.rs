//! Jobs on a scheduler of closures.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use pulsewheel::jobs::{Job, JobEvent, Jobs, Outcome};
use pulsewheel::{Callback, Config, Event, Every, Host, ManualClock, Scheduler, Ticks};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

struct World {
    log: Vec<&'static str>,
    scheduler: Scheduler<Callback<World>>,
}

impl Host for World {
    type Event = Callback<World>;

    fn scheduler(&mut self) -> &mut Scheduler<Self::Event> {
        &mut self.scheduler
    }
}

fn with_job() -> (World, Jobs<World>) {
    let scheduler = Scheduler::with_clock(Config::default(), ManualClock::new()).unwrap();
    let (mut world, mut jobs) = (
        World {
            log: Vec::new(),
            scheduler,
        },
        Jobs::new(),
    );
    let job = Job::new("save", Every::rate(Ticks(10))).first(Ticks(0));
    let save = |world: &mut World| {
        world.log.push("save");
        Outcome::Done
    };
    jobs.register(&mut world, job, save).unwrap();
    (world, jobs)
}

#[test]
fn jobs_and_closures_share_one_order() {
    let (mut world, mut jobs) = with_job();
    assert!(
        world
            .scheduler
            .pending()
            .all(|(_, run)| run.kind() == "save")
    );
    let door = Callback::new("door", |world: &mut World, _| world.log.push("door"));
    world.scheduler.schedule(Ticks(0), door).unwrap();
    world.run_tick(|world, fired| match fired.event.as_job() {
        Some(run) => jobs.run(world, run),
        None => Callback::run(world, fired),
    });
    assert_eq!(world.log, ["save", "door"]);
}

#[test]
fn a_job_given_to_callback_run_logs_a_warning() {
    struct Count(Arc<AtomicUsize>);
    impl<S: tracing::Subscriber> Layer<S> for Count {
        fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
            let about = event.metadata();
            if *about.level() == tracing::Level::WARN && about.target().contains("jobs") {
                self.0.fetch_add(1, Ordering::Relaxed);
            }
        }
    }

    let (mut world, _jobs) = with_job();
    let count = Arc::new(AtomicUsize::new(0));
    let subscriber = tracing_subscriber::registry().with(Count(Arc::clone(&count)));
    tracing::subscriber::with_default(subscriber, || world.run_tick(Callback::run));
    assert_eq!((count.load(Ordering::Relaxed), world.log.len()), (1, 0));
}
