//! The prelude beside what a game imports with it. Two globs that differ on a name are an error only
//! where that name is used, so this file uses each, and fails to compile if one collides.

// Otherwise it is only a warning.
#![deny(ambiguous_glob_imports)]

use std::any::type_name;

#[expect(unused_imports)]
mod with_ours_and_std {
    pub(crate) use pulsewheel::prelude::*;

    pub(crate) use bevy_pulsewheel::{prelude::*, *};
    pub(crate) use pulsewheel_console::*;
    pub(crate) use pulsewheel_durable::*;
    pub(crate) use pulsewheel_lua::*;

    // As a glob, since otherwise ours would hide its names without a word.
    pub(crate) use std::prelude::rust_2024::*;
    pub(crate) use std::{error::*, io::*, time::*};
}

#[expect(unused_imports)]
mod with_bevy {
    pub(crate) use pulsewheel::prelude::*;

    pub(crate) use {bevy_app::prelude::*, bevy_ecs::prelude::*, bevy_time::prelude::*};
}

macro_rules! names {
    ($($name:ident),+; also in Bevy: $($shared:ident),+) => {
        #[expect(unused_imports)]
        mod used {
            use super::with_bevy::{$($name as _),+};
            use super::with_ours_and_std::{$($name,)+ $($shared),+};
        }
        const NAMES: &[&str] = &[$(stringify!($name),)+ $(stringify!($shared)),+];
    };
}

names! {
    Cadence, Context, Cx, EventId, Every, Fired, Host, Job, JobRun, Outcome, Owner, PulseConfig,
    PulseLoop, Rate, Routine, Scheduler, Signal, Task, Tick, Ticks;
    also in Bevy: Event, Timer
}

#[test]
fn every_name_in_the_prelude_is_checked() {
    let source = include_str!("../../pulsewheel/src/prelude.rs");
    let code = source.lines().filter(|line| !line.starts_with("//"));
    let words = code.flat_map(|line| line.split([' ', ',', ';', ':', '{', '}']));
    let is_exported = |word: &&str| word.starts_with(char::is_uppercase) || *word == "*";
    let mut exported = Vec::from_iter(words.filter(is_exported));
    let mut checked = NAMES.to_vec();
    exported.sort_unstable();
    checked.sort_unstable();
    assert_eq!(exported, checked);
}

#[test]
fn the_bevy_plugins_prelude_leaves_bevy_its_event_and_timer() {
    use {bevy_ecs::prelude::*, bevy_pulsewheel::prelude::*, bevy_time::prelude::*};

    #[derive(Event)]
    struct Explode;

    fn name_of<E: Event>(_: E) -> &'static str {
        type_name::<E>()
    }
    assert!(name_of(Explode).ends_with("Explode"));
    assert!(type_name::<Timer>().starts_with("bevy_time"));
    assert!(type_name::<Ticks>().starts_with("pulsewheel"));
}
