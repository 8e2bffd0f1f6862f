//! Runs the Rust examples in the README and `docs/` as doctests. It is a crate of its own because a
//! published crate cannot include files from outside its folder.
//!
//! The guide's blocks build on one another, so `tests/guide` runs that page. The Bevy page
//! quotes an example, which `tests/bevy.rs` checks.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    )+};
}

pages! {
    readme: "README.md",
    captures: "docs/captures.md",
    combat: "docs/combat.md",
    console: "docs/console.md",
    diagnostics: "docs/diagnostics.md",
    durable: "docs/durable.md",
    jobs: "docs/jobs.md",
    lua: "docs/lua.md",
    mailbox: "docs/mailbox.md",
    saving: "docs/saving.md",
    maintenance: "docs/maintenance.md",
    many_loops: "docs/many-loops.md",
    game_time: "docs/game-time.md",
    own_time: "docs/own-time.md",
    pacing: "docs/pacing.md",
    profiler: "docs/profiler.md",
    pulse: "docs/pulse.md",
    repeats: "docs/repeats.md",
    replay: "docs/replay.md",
    routines: "docs/routines.md",
    sweeps: "docs/sweeps.md",
    overload: "docs/overload.md",
    scheduling: "docs/scheduling.md",
}
