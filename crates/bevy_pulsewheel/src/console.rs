//! The web console, as a plugin.

use bevy_app::{App, Last, Plugin, PreStartup};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use pulsewheel_console::{Console, ConsoleConfig};

use crate::pass::run_pass;
use crate::plugin::PassSchedule;
use crate::timers::nearest_rate;
use crate::{PulsewheelSystems, Timers};

/// Serves the [web console](pulsewheel_console), which shows what each type of event and each
/// routine costs, and lists pending timers. It needs the `console` feature.
///
/// It starts in `PreStartup`, and takes the fixed rate that the app has then. If it cannot listen,
/// that goes to the app's error handler, which by default panics.
#[derive(Clone, Debug, Default)]
pub struct TimerConsolePlugin {
    config: ConsoleConfig,
}

impl TimerConsolePlugin {
    /// With this address, token and so on.
    pub fn with_config(config: ConsoleConfig) -> TimerConsolePlugin {
        TimerConsolePlugin { config }
    }
}

/// The running console. Removing it stops the console.
#[derive(Resource, Debug)]
pub struct TimerConsole(Console);

impl TimerConsole {
    /// The page's address. It holds the token, so keep it out of shared logs.
    pub fn url(&self) -> String {
        self.0.url()
    }
}

impl Plugin for TimerConsolePlugin {
    fn build(&self, app: &mut App) {
        let config = self.config.clone();
        let start = move |world: &mut World| -> Result {
            let rate = nearest_rate(world.resource::<Time<Fixed>>().timestep());
            let console = Console::start(config.clone().rate(rate))?;
            tracing::info!("the timers' console is at http://{}/", console.address());
            world.insert_resource(TimerConsole(console));
            Ok(())
        };
        let pass = app.world().get_resource::<PassSchedule>();
        let schedule = pass.expect("add the PulsewheelPlugin before its console").0;
        // `Last` is for the page's requests while no steps run.
        app.add_systems(PreStartup, start)
            .add_systems(schedule, publish.after(run_pass).in_set(PulsewheelSystems))
            .add_systems(Last, publish);
    }
}

fn publish(console: If<ResMut<TimerConsole>>, mut timers: ResMut<Timers>) {
    console.0.into_inner().0.publish(&mut timers.scheduler);
}
