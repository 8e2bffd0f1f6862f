//! Re-arming many timers in one call: by deadline, then work, then sequence, all as they were
//! before it.

use super::standing::Standing;
use super::timing::Timing;
use super::work::Work;
use super::{Event, Scheduler};
use crate::time::Tick;

/// A timer that has been unfiled, and where it is to go.
#[derive(Clone, Copy, Debug)]
struct Move {
    tie_break: (Work, u64),
    timing: Timing,
    index: u32,
    standing: Standing,
}

/// Between the host's calls it is empty.
#[derive(Debug, Default)]
pub(super) struct Moves {
    moves: Vec<Move>,
    /// The old deadline and the place of each move. They are sorted in its stead, being smaller.
    order: Vec<(Tick, usize)>,
}

impl Moves {
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        index: u32,
        (deadline, tie_break): (Tick, (Work, u64)),
        timing: Timing,
        standing: Standing,
    ) {
        self.order.push((deadline, self.moves.len()));
        self.moves.push(Move {
            tie_break,
            timing,
            index,
            standing,
        });
    }
}

impl<E: Event> Scheduler<E> {
    #[inline]
    pub(super) fn finish_moves(&mut self) {
        let Moves { moves, order } = &mut self.moves;
        order.sort_unstable_by(|a, b| {
            let tie_break = |at: usize| &moves[at].tie_break;
            (a.0.cmp(&b.0)).then_with(|| tie_break(a.1).cmp(tie_break(b.1)))
        });
        for (_, at) in order.drain(..) {
            let Move { index, .. } = moves[at];
            let route = self.agenda.route(moves[at].timing, moves[at].standing);
            self.agenda.file(index, &mut self.timers[index], route);
        }
        moves.clear();
    }
}
