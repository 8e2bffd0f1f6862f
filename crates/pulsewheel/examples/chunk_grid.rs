//! A grid whose edits rebuild only the chunks that they touch, a few rows on each frame.
//!
//! A rebuild can span frames, and an edit can land in the middle of one. So each chunk has a
//! version, and a rebuild marks as built only the version that it started from.

use pulsewheel::maintenance::{Budget, Context, Ended, Error, Maintenance, TaskId};

const SIDE: usize = 8;
const CHUNKS: usize = 100;

#[derive(Clone, Default)]
struct Chunk {
    heights: [[u32; SIDE]; SIDE],
    version: u64,
    /// The derived state, and the version that it is true of.
    peak: u32,
    built: u64,
}

/// A rebuild that is under way.
struct Progress {
    version: u64,
    row: usize,
    peak: u32,
}

type Grid = Vec<Chunk>;

fn rebuilder(index: usize) -> impl FnMut(&mut Grid, &mut Context<Grid>) + Send {
    let mut progress = None;
    move |grid, context| {
        let chunk = &mut grid[index];
        let work = progress.get_or_insert(Progress {
            version: chunk.version,
            row: 0,
            peak: 0,
        });
        while work.row < SIDE && context.take(1) {
            work.peak = chunk.heights[work.row]
                .into_iter()
                .fold(work.peak, u32::max);
            work.row += 1;
        }
        if work.row == SIDE {
            (chunk.peak, chunk.built) = (work.peak, work.version);
            println!(
                "  chunk {index} is built at version {} of {}",
                chunk.built, chunk.version
            );
            progress = None;
        }
        if chunk.built != chunk.version {
            context
                .schedule_self()
                .expect("a coalescing queue is never full");
        }
    }
}

struct Game {
    grid: Grid,
    maintenance: Maintenance<Grid>,
    rebuilders: Vec<TaskId>,
}

impl Game {
    fn edit(
        &mut self,
        index: usize,
        (row, column): (usize, usize),
        height: u32,
    ) -> Result<(), Error> {
        self.grid[index].heights[row][column] = height;
        self.grid[index].version += 1;
        self.maintenance
            .schedule(&mut self.grid, self.rebuilders[index])
    }
}

fn main() -> Result<(), Error> {
    let mut maintenance = Maintenance::new();
    let rebuilders = (0..CHUNKS)
        .map(|index| maintenance.add(rebuilder(index)))
        .collect();
    let mut game = Game {
        grid: vec![Chunk::default(); CHUNKS],
        maintenance,
        rebuilders,
    };

    println!("16 edits to two chunks, then a frame with a budget of 12 rows");
    for cell in 0..SIDE {
        game.edit(3, (cell, cell), 10)?;
        game.edit(42, (cell, 0), 20)?;
    }
    let frame = game.maintenance.run_some(&mut game.grid, Budget::units(12));
    assert_eq!(frame.ended, Ended::OutOfBudget);

    println!("an edit to a row that the half-done rebuild has already read, then a flush");
    game.edit(42, (0, 0), 99)?;
    assert_eq!(game.maintenance.flush(&mut game.grid).ended, Ended::Idle);

    assert!(game.grid.iter().all(|chunk| chunk.built == chunk.version));
    assert_eq!((game.grid[3].peak, game.grid[42].peak), (10, 99));
    println!("{}", game.maintenance.counters());
    Ok(())
}
