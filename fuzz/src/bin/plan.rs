#![no_main]

#[path = "../../../crates/pulsewheel-cli/src/duration.rs"]
mod duration;
#[path = "../../../crates/pulsewheel-cli/src/text.rs"]
mod text;
#[path = "../../../crates/pulsewheel-cli/src/toml_table.rs"]
mod toml_table;

#[path = "../../../crates/pulsewheel-cli/src/plan"]
mod plan {
    mod chains;
    mod file;
    mod load;
    mod report;

    pub(crate) fn run(root: &crate::toml_table::Table<'_>) -> anyhow::Result<()> {
        let sweeps = file::sweeps(root)?;
        let (offsets, plan) = chains::plan(&sweeps)?;
        let report = report::Report {
            name: "sweeps",
            sweeps: &sweeps,
            load: load::Load::walk(&sweeps, &offsets, plan.cycle),
            offsets,
            plan,
        };
        assert!(!report.terminal().contains('\x1b'));
        report.json().unwrap();
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = toml_table::parse(
        &pulsewheel_toml::TomlFile::new("sweeps", text),
        &["sweep"],
        plan::run,
    );
});
