#![no_main]

#[path = "../../../crates/pulsewheel-cli/src/duration.rs"]
mod duration;
#[path = "../../../crates/pulsewheel-cli/src/text.rs"]
mod text;
#[path = "../../../crates/pulsewheel-cli/src/toml_table.rs"]
mod toml_table;

#[path = "../../../crates/pulsewheel-cli/src/simulate"]
mod simulate {
    mod budget;
    mod demand;
    mod explain;
    mod play;
    mod record;
    mod report;
    mod timeline;
    mod verdict;
    mod workload;

    /// A long run is read but not played, which would only be slow.
    pub(crate) fn run(file: &pulsewheel_toml::TomlFile) -> anyhow::Result<()> {
        let workload = workload::Workload::read(file, None)?;
        anyhow::ensure!(workload.timers() * workload.pulses <= 5_000);
        let record = play::play(&workload, indicatif::ProgressBar::hidden())?;
        let shown = report::Report::new(&workload, &record);
        assert!(!report::terminal(&shown).contains('\x1b'));
        assert!(!report::html(&shown).contains("<script"));
        report::json(&shown).unwrap();
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = simulate::run(&pulsewheel_toml::TomlFile::new("workload", text));
});
