//! A running dungeon, as other threads see it.

use std::sync::mpsc;

use pulsewheel::pulse::Remote;
use pulsewheel::pulse::pacing::Control;
use pulsewheel_console::Console;

use crate::Fallible;
use crate::dungeon::{Dungeon, PlayerId};
use crate::pool::Pool;

/// Dropping it closes the dungeon, which then leaves the pool and the console.
pub(crate) struct Instance {
    pub(crate) name: String,
    control: Control,
    remote: Remote<Dungeon>,
}

impl Instance {
    pub(crate) fn open(number: u64, pool: &Pool<Dungeon>, console: &Console) -> Fallible<Instance> {
        let name = format!("crypt-{number}");
        let mut game = Dungeon::new_loop(number)?;
        let (_, context) = game.parts();
        console.attach_named(&name, context)?;
        let (control, remote) = (context.control(), context.remote());
        pool.add(game);
        Ok(Instance {
            name,
            control,
            remote,
        })
    }

    /// Runs `errand` on the dungeon's thread between two pulses, and waits for its answer. Never
    /// call it from a loop, which would then be waiting for its own thread.
    pub(crate) fn visit<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Dungeon) -> Fallible<T> + Send + 'static,
    ) -> Fallible<T> {
        let (reply, answer) = mpsc::channel();
        (self.remote).request_reload(move |dungeon, _| _ = reply.send(errand(dungeon)))?;
        answer.recv()?
    }

    /// Moves a player with its timers. If the other dungeon refuses, the player comes back.
    pub(crate) fn send(&self, player: PlayerId, to: &Instance) -> Fallible {
        let traveller = self.visit(move |dungeon| dungeon.depart(player))?;
        // A request that is refused drops what it holds, so it gets a copy.
        let copy = traveller.clone();
        let arrival = to.visit(|dungeon| dungeon.admit(copy));
        if arrival.is_err() {
            self.visit(|dungeon| dungeon.admit(traveller))?;
        }
        arrival
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.control.stop();
    }
}
