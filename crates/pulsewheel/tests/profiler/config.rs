use pulsewheel::pulse::profiler::{Profiler, ProfilerConfig};

use crate::support::ms;

#[test]
fn a_bad_setting_is_named() {
    let config = ProfilerConfig::default;
    for (config, expected) in [
        (
            config().watchdog(ms(0)),
            "watchdog must be at least 1ms, not 0ns",
        ),
        (
            config().on_hang(|_| {}),
            "on_hang needs `watchdog` to be set",
        ),
        (
            config().max_labels(20_000),
            "max_labels must be at most 16384, not 20000",
        ),
        (
            config().max_spans(20_000),
            "max_spans with 256 pulses kept must be at most 15625, not 20000",
        ),
    ] {
        assert_eq!(Profiler::new(config).unwrap_err().to_string(), expected);
    }
}

#[cfg(feature = "serde")]
#[test]
fn settings_are_read_as_people_type_them() {
    let read = toml::from_str::<ProfilerConfig>;
    assert_eq!(
        read("slow_block = '25 MS'\nwatchdog = '5s'\ntotals_every = 0").unwrap(),
        ProfilerConfig::default()
            .slow_block(ms(25))
            .watchdog(ms(5_000))
            .totals_every(0)
    );
    assert!(
        read("slow_blok = '1s'")
            .unwrap_err()
            .to_string()
            .contains("unknown field `slow_blok`")
    );
}
