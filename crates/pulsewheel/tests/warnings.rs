//! What the scheduler logs. A binary of its own, as `tracing` caches interest across threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use pulsewheel::{Config, ManualClock, Scheduler, Ticks};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

struct CountWarnings(Arc<AtomicUsize>);

impl<S: Subscriber> Layer<S> for CountWarnings {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if *event.metadata().level() == Level::WARN {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }
}

fn warnings_in_ten_ticks(config: Config) -> usize {
    let count = Arc::new(AtomicUsize::new(0));
    let subscriber = tracing_subscriber::registry().with(CountWarnings(Arc::clone(&count)));
    tracing::subscriber::with_default(subscriber, || {
        let mut s = Scheduler::with_clock(config, ManualClock::new()).unwrap();
        for _ in 0..10 {
            s.schedule(Ticks(0), ()).unwrap();
            s.run_tick(|_, _| {});
        }
    });
    count.load(Ordering::Relaxed)
}

#[test]
fn only_a_scheduler_with_both_limits_off_warns_and_only_once() {
    let no_time_limit = || Config::default().time_budget(Duration::ZERO);
    assert_eq!(warnings_in_ten_ticks(Config::unbounded()), 1);
    assert_eq!(warnings_in_ten_ticks(no_time_limit().event_budget(0)), 1);
    assert_eq!(warnings_in_ten_ticks(no_time_limit()), 0);
    assert_eq!(warnings_in_ten_ticks(Config::default().event_budget(0)), 0);
    assert_eq!(warnings_in_ten_ticks(Config::default()), 0);
}
