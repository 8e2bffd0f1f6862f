//! What the scheduler logs. A binary of its own, as `tracing` caches interest across threads.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pulsewheel::{Config, ManualClock, Scheduler, Ticks};
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

struct KeepWarnings(Arc<Mutex<Vec<String>>>);

impl<S: Subscriber> Layer<S> for KeepWarnings {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if *event.metadata().level() == Level::WARN {
            let mut text = String::new();
            event.record(&mut |_: &Field, value: &dyn Debug| text += &format!("{value:?}"));
            self.0.lock().unwrap().push(text);
        }
    }
}

fn warnings_of(work: impl FnOnce()) -> Vec<String> {
    let warnings = Arc::default();
    let subscriber = tracing_subscriber::registry().with(KeepWarnings(Arc::clone(&warnings)));
    tracing::subscriber::with_default(subscriber, work);
    warnings.lock().unwrap().clone()
}

fn warnings_in_ten_ticks(config: Config) -> usize {
    let warnings = warnings_of(|| {
        let mut s = Scheduler::with_clock(config, ManualClock::new()).unwrap();
        for _ in 0..10 {
            s.schedule(Ticks(0), ()).unwrap();
            s.run_tick(|_, _| {});
        }
    });
    warnings.len()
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

#[cfg(feature = "serde")]
#[test]
fn loading_at_another_rate_names_both_unless_it_is_rescaled() {
    use pulsewheel::{Loader, Rate};

    let at = |per_second| Config::for_rate(Rate::new(per_second).unwrap());
    let load = |saved: Config, loader: Loader, config: Config| {
        let mut old = Scheduler::<()>::with_config(saved).unwrap();
        let owner = old.add_owner(1);
        warnings_of(|| {
            let restored = loader.restore::<()>(&old.snapshot().unwrap(), config);
            let (mut new, export) = (restored.unwrap().scheduler, old.export_owner(owner));
            (loader.import_owner(&mut new, owner, &export.unwrap())).unwrap();
        })
    };
    let (plain, rescaling) = (Loader::new(), Loader::new().rescale());
    let names_both = |it: &String| it.contains("at 20 ticks a second") && it.contains("at 30 a");
    let warnings = load(at(20), plain, at(30));
    assert!(warnings.len() == 2 && warnings.iter().all(names_both));
    assert!(load(Config::default(), rescaling, at(30))[0].contains("no rate"));
    assert!(load(at(20), rescaling, at(30)).is_empty());
    assert!(load(at(20), plain, at(20)).is_empty());
    assert!(load(at(20), plain, Config::default()).is_empty());
    assert!(load(Config::default(), plain, at(30)).is_empty());
}
