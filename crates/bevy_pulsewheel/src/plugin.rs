//! The plugin: its settings, its systems and its diagnostics.

use std::panic::{RefUnwindSafe, UnwindSafe};

use bevy_app::{App, First, FixedFirst, FixedUpdate, Plugin, PreStartup};
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::{Fixed, Time};
use pulsewheel::{Config, Scheduler};

use crate::Timers;
use crate::chores::catch_up_with_all;
use crate::pass::run_pass;
use crate::timers::{Follows, nearest_rate};
use crate::watching::watch;

/// Adds [`Timers`], and runs one pass in each `FixedUpdate`. It needs Bevy's `TimePlugin`.
#[derive(Clone, Debug, Default)]
pub struct PulsewheelPlugin {
    config: Option<Config>,
    follows: Follows,
    schedule: Option<InternedScheduleLabel>,
}

// A label is never changed, so a panic cannot leave one broken.
impl UnwindSafe for PulsewheelPlugin {}
impl RefUnwindSafe for PulsewheelPlugin {}

/// Where the pass runs.
#[cfg(feature = "console")]
#[derive(Resource)]
pub(crate) struct PassSchedule(pub(crate) InternedScheduleLabel);

/// The pass, in `FixedUpdate`. Order your systems before or after it.
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PulsewheelSystems;

impl PulsewheelPlugin {
    /// Timers that are pending.
    pub const PENDING: DiagnosticPath = DiagnosticPath::const_new("pulsewheel/pending");
    /// Events that a pass triggered. All the beats of one repeat in a step count as one.
    pub const RAN: DiagnosticPath = DiagnosticPath::const_new("pulsewheel/ran");
    /// Events that were due, and that a budget left for a later pass.
    pub const DEFERRED: DiagnosticPath = DiagnosticPath::const_new("pulsewheel/deferred");
    /// The time of a pass with its observers, in milliseconds.
    pub const PASS_TIME: DiagnosticPath = DiagnosticPath::const_new("pulsewheel/pass_time");

    /// With these budgets. The default is [`Config::for_rate`] at the fixed timestep that the app has
    /// when the plugin is added, so a pass may take about half a step.
    ///
    /// Adding the plugin panics if a setting is out of range.
    pub fn with_config(config: Config) -> PulsewheelPlugin {
        PulsewheelPlugin {
            config: Some(config),
            ..PulsewheelPlugin::default()
        }
    }

    /// Pauses an entity's timers while it is `Disabled`. Without this they go on firing, at an
    /// entity that most queries cannot see.
    #[must_use]
    pub fn pause_disabled(mut self) -> PulsewheelPlugin {
        self.follows.disabled = true;
        self
    }

    /// Lets an entity's pauses, holds and [time scale](crate::EntityTimeScale) reach its descendants through
    /// `ChildOf`, and multiplies their scales. It reaches 15 entities deep. One that is deeper may
    /// be left to its own time, with a warning.
    #[must_use]
    pub fn follow_hierarchy(mut self) -> PulsewheelPlugin {
        self.follows.hierarchy = true;
        self
    }

    /// Runs the pass in this schedule instead of `FixedUpdate`, for a rollback crate that has its
    /// own. Order your systems there after [`PulsewheelSystems`].
    /// A tick is then one run of it, and `Time<Fixed>` must still say how long that is.
    #[must_use]
    pub fn in_schedule(mut self, schedule: impl ScheduleLabel) -> PulsewheelPlugin {
        self.schedule = Some(schedule.intern());
        self
    }
}

impl Plugin for PulsewheelPlugin {
    fn build(&self, app: &mut App) {
        let step = app
            .world()
            .get_resource::<Time<Fixed>>()
            .copied()
            .unwrap_or_default()
            .timestep();
        let config = self
            .config
            .unwrap_or_else(|| Config::for_rate(nearest_rate(step)));
        let scheduler = Scheduler::with_config(config)
            .unwrap_or_else(|error| panic!("PulsewheelPlugin: {error}"));
        let schedule = self.schedule.unwrap_or(FixedUpdate.intern());
        app.insert_resource(Timers::new(scheduler, step, self.follows));
        #[cfg(feature = "console")]
        app.insert_resource(PassSchedule(schedule));
        watch(app, self.follows);
        app.add_systems(PreStartup, follow_timestep)
            .add_systems(First, follow_timestep)
            // So that entities which a rollback has spawned again are watched before the game runs.
            .add_systems(FixedFirst, catch_up_with_all)
            .add_systems(
                schedule,
                (run_pass, measure).chain().in_set(PulsewheelSystems),
            )
            .register_diagnostic(Diagnostic::new(Self::PASS_TIME).with_suffix("ms"));
        for path in [Self::PENDING, Self::RAN, Self::DEFERRED] {
            app.register_diagnostic(Diagnostic::new(path));
        }
    }
}

fn follow_timestep(time: Res<Time<Fixed>>, mut timers: ResMut<Timers>) {
    timers.set_step(time.timestep());
}

fn measure(timers: Res<Timers>, mut diagnostics: Diagnostics) {
    let health = timers.health();
    let Some(pass) = health.last_pass else { return };
    diagnostics.add_measurement(&PulsewheelPlugin::PENDING, || health.pending as f64);
    diagnostics.add_measurement(&PulsewheelPlugin::RAN, || pass.ran as f64);
    diagnostics.add_measurement(&PulsewheelPlugin::DEFERRED, || pass.deferred as f64);
    diagnostics.add_measurement(&PulsewheelPlugin::PASS_TIME, || {
        pass.elapsed.as_secs_f64() * 1e3
    });
}
