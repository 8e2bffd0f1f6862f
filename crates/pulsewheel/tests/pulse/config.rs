use pulsewheel::{Config, Rate};

use crate::*;

#[test]
fn the_rate_sets_the_schedulers_budgets() {
    let rate = Rate::new(20).unwrap();
    assert_eq!(
        PulseConfig::default().scheduler_config(),
        Config::for_rate(Rate::new(4).unwrap())
    );
    assert_eq!(
        PulseConfig::default().rate(rate).scheduler_config(),
        Config::for_rate(rate)
    );
    let own = Config::default().seed(3);
    assert_eq!(
        PulseConfig::default()
            .scheduler(own)
            .rate(rate)
            .scheduler_config(),
        own
    );
}

#[test]
fn cadences_parse_as_people_type_them() {
    for (typed, ticks) in [
        ("3s", 12),
        (" 3 S ", 12),
        ("1.5 sec", 6),
        ("2 min", 480),
        ("12", 12),
        ("12 Pulses", 12),
        ("1 tick", 1),
    ] {
        let cadence: Cadence = typed.parse().unwrap();
        assert_eq!(cadence.ticks(Rate::default()), Ticks(ticks), "{typed}");
        assert_eq!(cadence.to_string().parse(), Ok(cadence));
    }
    for typed in ["", "soon", "-3", "1.5 pulses"] {
        assert!(
            typed
                .parse::<Cadence>()
                .unwrap_err()
                .to_string()
                .contains(typed)
        );
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_config_file_changes_only_what_it_names() {
    let text = r#"
        rate = 20
        maintenance_time = "2 ms"
        quiet_wait = 40
        scheduler = { catch_up_time = "1MS", urgent_share = 30 }
        mailbox = { batch = 10 }
    "#;
    let rate = Rate::new(20).unwrap();
    let config: PulseConfig = toml::from_str(text).unwrap();
    assert_eq!(
        config.scheduler_config(),
        Config::for_rate(rate).catch_up_time(ms(1)).urgent_share(30)
    );
    let plain: Config = toml::from_str("time_budget = 0").unwrap();
    assert_eq!(plain, Config::default().time_budget(Duration::ZERO));
}

#[cfg(feature = "serde")]
#[test]
fn a_wrong_config_file_names_the_cause() {
    for (text, cause) in [
        ("rate = 0", "1 to 1000"),
        ("speed = 2", "unknown field `speed`"),
        ("maintenance_time = 25", "such as \"25ms\""),
        ("[scheduler]\nbudget = 1", "unknown field `budget`"),
    ] {
        let error = toml::from_str::<PulseConfig>(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let config = toml::from_str("[scheduler]\nurgent_share = 91").unwrap();
    let refused = PulseLoop::new(
        config,
        |scheduler| scheduler,
        |_: &mut Scheduler<()>, _, _| {},
    );
    assert_eq!(refused.unwrap_err().setting(), "urgent_share");
}

#[test]
fn a_loops_scheduler_knows_the_loops_rate_whatever_its_own_settings() {
    let rate = Rate::new(20).unwrap();
    let config = PulseConfig::default().rate(rate);
    for config in [config.clone(), config.scheduler(Config::default())] {
        let scheduler = Scheduler::<()>::with_config(config.scheduler_config()).unwrap();
        assert_eq!(scheduler.rate(), Some(rate));
    }
    assert_ne!(Config::default().rate(rate), Config::default());
}

#[test]
fn a_copy_with_its_own_seed_rolls_its_own_jitter_and_keeps_its_other_settings() {
    let rolls = |config: &PulseConfig| {
        let mut scheduler = Scheduler::with_config(config.scheduler_config()).unwrap();
        let every = pulsewheel::Every::rate(Ticks(100)).jitter(Ticks(50));
        [(); 8].map(|()| {
            let id = scheduler.repeat(Ticks(100), every, ()).unwrap();
            scheduler.remaining(id)
        })
    };
    let own = Config::default().event_budget(9);
    let shared = PulseConfig::default().scheduler(own);
    let [first, second] = [1, 2].map(|seed| shared.clone().seed(seed));
    assert_ne!(rolls(&first), rolls(&second));
    assert_eq!(first.scheduler_config(), own.seed(1));
    assert_eq!(first.scheduler(own).scheduler_config(), own.seed(1));
}

#[test]
fn a_scheduler_of_another_rate_is_a_warning() {
    for (rate, warnings) in [(4, 0), (20, 1)] {
        let own = pulsewheel::Scheduler::<u8>::for_rate(Rate::new(rate).unwrap());
        let config = PulseConfig::default().rate(Rate::new(4).unwrap());
        let start = || drop(PulseLoop::new(config, |_| own, |_, _, _| {}));
        assert_eq!(crate::capture::logged(start).len(), warnings);
    }
}
