//! Chooses offsets: the lowest peak cost first, then the least mean square of the load.
//!
//! Sweeps are placed greedily, then moved one at a time while that helps, and a small set is then
//! searched in full. Effort is counted in steps ("fuel"), never in time, so every machine makes the
//! same plan.

mod board;
mod clique;
mod opening;

use std::cmp::Reverse;

use board::Board;
pub(super) use clique::Peak;

/// For each of placing, moving, searching and measuring.
const FUEL: u64 = 2_000_000;
/// The most that is spent on placing or moving one sweep, which is all that a late one takes.
const FUEL_FOR_ONE: u64 = 100_000;
const MOVING_ROUNDS: usize = 3;
/// With more free sweeps than this, a full search would get nowhere.
const MAX_SEARCHED: usize = 24;

/// All that planning needs to know of a sweep.
#[derive(PartialEq)]
pub(super) struct Shape {
    pub(super) every: u64,
    pub(super) offset: Option<u64>,
    /// Of each stage, in nanoseconds.
    pub(super) costs: Vec<u64>,
}

impl Shape {
    fn costliest(&self) -> u64 {
        self.costs.iter().copied().max().unwrap_or(0)
    }
}

/// An offset for every sweep. Those that have one keep it.
pub(super) fn offsets(shapes: &[Shape]) -> Vec<u64> {
    let mut free: Vec<_> = (0..shapes.len())
        .filter(|&sweep| shapes[sweep].offset.is_none())
        .collect();
    if free.is_empty() {
        return shapes.iter().filter_map(|shape| shape.offset).collect();
    }
    // The hardest to fit go first, and twins are neighbours.
    free.sort_by_key(|&sweep| {
        let shape = &shapes[sweep];
        (Reverse(shape.costliest()), shape.every, &shape.costs)
    });
    let mut board = Board::new(shapes);
    let share = (FUEL / free.len() as u64).min(FUEL_FOR_ONE);
    let pinned_peak = board.peak(&mut { FUEL_FOR_ONE }).at_most;
    let floor = pinned_peak.max(unavoidable_peak(&board));

    let mut peak = floor;
    for &sweep in &free {
        peak = fit(&mut board, sweep, peak, None, share);
    }
    if free.len() > 1 {
        improve(&mut board, &free, share);
    }
    let mut best = board.offsets.clone();
    if (2..=MAX_SEARCHED).contains(&free.len()) {
        let peak = board.peak(&mut { FUEL_FOR_ONE }).at_most;
        free.iter().for_each(|&sweep| board.lift(sweep));
        let score = Score {
            peak,
            overlap: f64::INFINITY,
        };
        let mut search = Search {
            board,
            best,
            score,
            fuel: FUEL,
        };
        search.score.overlap = search.overlap_of_best(&free);
        search.descend(
            &free,
            None,
            Score {
                peak: floor,
                overlap: 0.0,
            },
        );
        best = search.best;
    }
    let mut offsets: Vec<_> = best.into_iter().flatten().collect();
    opening::thin_out(shapes, &free, &mut offsets);
    offsets
}

/// The costliest pulse of sweeps that all have offsets.
pub(super) fn peak(shapes: &[Shape]) -> Peak {
    Board::new(shapes).peak(&mut { FUEL })
}

/// A peak that no plan can beat: sweeps whose periods are coprime meet whatever their offsets.
fn unavoidable_peak(board: &Board<'_>) -> u64 {
    let mut sweeps: Vec<_> = (0..board.shapes.len()).collect();
    sweeps.sort_by_key(|&sweep| {
        Reverse((board.shapes[sweep].costliest(), board.shapes[sweep].every))
    });
    let mut coprime = Vec::new();
    for sweep in sweeps {
        if coprime
            .iter()
            .all(|&other| board.divisor(sweep, other) == 1)
        {
            coprime.push(sweep);
        }
    }
    coprime
        .iter()
        .map(|&sweep| board.shapes[sweep].costliest())
        .sum()
}

/// Places `sweep` at the evenest offset that raises the peak least above `floor`, and returns that
/// peak. It goes back to where it `was` unless another offset is known to be as good.
fn fit(board: &mut Board<'_>, sweep: usize, floor: u64, was: Option<u64>, mut fuel: u64) -> u64 {
    let (mut peak, mut offset) = (u64::MAX, 0);
    if let Some(was) = was {
        // One more, so that an evener offset wins a tie.
        (peak, offset) = (board.peak_with(sweep, was, floor, &mut { fuel }) + 1, was);
    }
    for choice in board.choices(sweep, &mut 0) {
        let with = board.peak_with(sweep, choice.offset, floor, &mut fuel);
        if with < peak {
            (peak, offset) = (with, choice.offset);
        }
        if peak <= floor || fuel == 0 {
            break;
        }
    }
    board.place(sweep, offset);
    peak
}

/// Moves each sweep to its best offset given all the others.
fn improve(board: &mut Board<'_>, free: &[usize], share: u64) {
    let share = share / 2;
    for _ in 0..MOVING_ROUNDS {
        let before = board.offsets.clone();
        for &sweep in free {
            board.lift(sweep);
            let without = board.peak(&mut { share }).at_most;
            fit(board, sweep, without, before[sweep], share);
        }
        if board.offsets == before {
            break;
        }
    }
}

/// How good a plan is. Lower is better, and placing a sweep lowers neither part.
#[derive(Clone, Copy)]
struct Score {
    peak: u64,
    overlap: f64,
}

impl Score {
    fn beats(self, other: Score) -> bool {
        // Equal sums taken in another order differ by rounding.
        (self.peak, self.overlap) < (other.peak, other.overlap * (1.0 - 1e-12))
    }
}

/// Branch and bound over all offsets, starting from a good plan.
struct Search<'a> {
    board: Board<'a>,
    best: Vec<Option<u64>>,
    score: Score,
    fuel: u64,
}

impl Search<'_> {
    fn overlap_of_best(&mut self, free: &[usize]) -> f64 {
        let mut overlap = 0.0;
        for &sweep in free {
            let offset = self.best[sweep].unwrap_or(0);
            overlap += self.board.overlap(sweep, offset);
            self.board.place(sweep, offset);
        }
        free.iter().for_each(|&sweep| self.board.lift(sweep));
        overlap
    }

    fn descend(&mut self, free: &[usize], previous: Option<usize>, so_far: Score) {
        let Some((&sweep, rest)) = free.split_first() else {
            self.best.clone_from(&self.board.offsets);
            self.score = so_far;
            return;
        };
        // Swapping twins changes nothing, so they are tried in one order only.
        let twin = previous.filter(|&other| self.board.shapes[other] == self.board.shapes[sweep]);
        let least = twin.and_then(|twin| self.board.offsets[twin]).unwrap_or(0);
        let choices = self.board.choices(sweep, &mut self.fuel);
        for choice in choices.into_iter().filter(|choice| choice.offset >= least) {
            let mut score = Score {
                overlap: so_far.overlap + choice.overlap,
                ..so_far
            };
            if self.fuel == 0 || !score.beats(self.score) {
                return;
            }
            score.peak = self
                .board
                .peak_with(sweep, choice.offset, score.peak, &mut self.fuel);
            if score.beats(self.score) {
                self.board.place(sweep, choice.offset);
                self.descend(rest, Some(sweep), score);
                self.board.lift(sweep);
            }
        }
    }
}
