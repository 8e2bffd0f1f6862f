//! How much of a 250 ms pulse goes to maintenance that never runs out of work.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::*;

struct Rig {
    server: PulseLoop<World>,
    /// The milliseconds that a pulse takes before maintenance.
    load: Arc<AtomicU64>,
}

impl Rig {
    /// With these milliseconds before maintenance, for each piece of it, and after it.
    fn new(config: PulseConfig, [load, piece, output]: [u64; 3]) -> Rig {
        let (mut server, load) = (server_with(config), Arc::new(AtomicU64::new(load)));
        let (world, context) = server.parts();
        let shared = load.clone();
        let work = move |world: &mut World, _: &mut _| world.spend(shared.load(Relaxed));
        context.add_task(Task::each_pulse("load"), work).unwrap();
        let task = Task::each_pulse("output").priority(Priority::IO_WRITE);
        let send = move |world: &mut World, _: &mut _| world.spend(output);
        context.add_task(task, send).unwrap();
        let rebuild = context.maintenance_mut().add(move |world, context| {
            while context.take(1) {
                world.spend(piece);
                world.note("piece");
            }
        });
        context.maintenance_mut().schedule(world, rebuild).unwrap();
        Rig { server, load }
    }

    fn with(times: [u64; 3]) -> Rig {
        Rig::new(PulseConfig::default(), times)
    }

    /// The pieces done in each of the next pulses that the pacer runs.
    fn pieces(&mut self, count: usize) -> Vec<usize> {
        let pulses_run = |server: &PulseLoop<World>| server.context().pacer().totals().pulses;
        let mut pieces = Vec::new();
        while pieces.len() < count {
            let before = pulses_run(&self.server);
            let log = paced(&mut self.server, 1);
            if pulses_run(&self.server) > before {
                pieces.push(log.matches("piece").count());
            }
        }
        pieces
    }

    fn overflows(&self) -> u64 {
        self.server.context().profiler().totals().overflows
    }
}

#[test]
fn none_of_200_nearly_spent_pulses_overflows() {
    // The load, a piece and the output, and the pieces that then fit.
    for (times, fit) in [
        ([235, 1, 0], 10),
        ([230, 1, 10], 5),
        ([245, 1, 4], 1),
        ([190, 1, 45], 10),
        ([226, 7, 2], 2),
    ] {
        let mut rig = Rig::with(times);
        let pieces = rig.pieces(200);
        // Only an output of over a tenth of a pulse has to be learnt the hard way.
        assert_eq!(rig.overflows(), u64::from(times[2] > 25), "{times:?}");
        assert_eq!(pieces[199], fit, "{times:?}");
        assert!(!pieces.contains(&0));
    }
}

#[test]
fn a_pulse_with_time_to_spare_gives_all_that_was_configured() {
    assert_eq!(Rig::with([150, 1, 10]).pieces(20), [25; 20]);
    let generous = PulseConfig::default().maintenance_time(ms(200));
    assert_eq!(Rig::new(generous, [10, 1, 5]).pieces(20), [200; 20]);
}

#[test]
fn under_lasting_overload_it_goes_on_and_afterwards_it_recovers() {
    let mut rig = Rig::with([400, 1, 10]);
    assert_eq!(rig.pieces(50), [1; 50]);
    rig.load.store(0, Relaxed);
    assert_eq!(rig.pieces(10)[5..], [25; 5]);
}

#[test]
fn steps_sprints_and_single_pulses_each_have_a_whole_period() {
    for (load, fit) in [(100, 25), (235, 10), (300, 1)] {
        let mut rig = Rig::with([load, 1, 0]);
        rig.server.context().control().sprint(5);
        assert_eq!(rig.pieces(5)[1..], [fit; 4]);
        rig.server.context().control().step(5);
        assert_eq!(rig.pieces(5), [fit; 5]);
        assert_eq!(pulses(&mut rig.server, 1).matches("piece").count(), fit);
    }
}
