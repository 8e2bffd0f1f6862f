//! The plugin, and its pass.

use bevy_app::{App, First, FixedUpdate, Plugin, PreStartup};
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use pulsewheel::{Config, Scheduler};

use crate::Timers;
use crate::delay::nearest_rate;
use crate::entities::{Departed, forget_departed, watch_new_owners};

/// Adds [`Timers`], and runs one pass in each `FixedUpdate`. It needs Bevy's `TimePlugin`.
#[derive(Clone, Debug, Default)]
pub struct PulsewheelPlugin {
    config: Option<Config>,
}

/// The pass, in `FixedUpdate`. Order your systems before or after it.
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PulsewheelSystems;

impl PulsewheelPlugin {
    /// Timers that are pending.
    pub const PENDING: DiagnosticPath = DiagnosticPath::const_new("pulsewheel/pending");
    /// Events that a pass triggered.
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
        }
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
        app.insert_resource(Timers {
            scheduler,
            step,
            unwatched: Vec::new(),
            fired_for: None,
        })
        .init_resource::<Departed>()
        .add_systems(PreStartup, follow_timestep)
        .add_systems(First, follow_timestep)
        .add_systems(
            FixedUpdate,
            (run_pass, measure).chain().in_set(PulsewheelSystems),
        )
        .register_diagnostic(Diagnostic::new(Self::PASS_TIME).with_suffix("ms"));
        for path in [Self::PENDING, Self::RAN, Self::DEFERRED] {
            app.register_diagnostic(Diagnostic::new(path));
        }
    }
}

fn follow_timestep(time: Res<Time<Fixed>>, mut timers: ResMut<Timers>) {
    timers.step = time.timestep();
}

/// Commands are applied after each event, so a despawn cancels timers that are due later in this pass.
fn run_pass(world: &mut World) {
    let mut unspawned = Vec::new();
    loop {
        forget_departed(world);
        let mut timers = world.resource_mut::<Timers>();
        if !timers.unwatched.is_empty() {
            unspawned.extend(watch_new_owners(world));
        } else if let Some(fired) = timers.scheduler.next_due() {
            timers.fired_for = fired.owner;
            fired.event.trigger(world);
            world.flush();
        } else {
            timers.scheduler.advance();
            timers.unwatched = unspawned;
            return;
        }
    }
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
