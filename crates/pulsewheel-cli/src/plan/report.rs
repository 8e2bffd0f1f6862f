//! The plan as plain text, or as one JSON object whose `version` changes if a field changes meaning.

use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};
use pulsewheel::pulse::sweeps::Plan;
use serde_json::{Map, Value, json};

use super::file::Listed;
use super::load::{Load, Pulse};
use crate::duration::{millis, show};
use crate::text::{count, number, printable};

const VERSION: u32 = 1;
const PICTURE_WIDTH: usize = 60;
const PICTURE_PULSES: usize = 480;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Debug)]
pub(super) struct Report<'a> {
    pub(super) name: &'a str,
    pub(super) sweeps: &'a [Listed<'a>],
    pub(super) offsets: Vec<u64>,
    pub(super) plan: Plan,
    pub(super) load: Load,
}

impl Report<'_> {
    /// The cost of the worst pulse, and whether that is exact, not an upper bound.
    fn peak(&self) -> (Duration, bool) {
        let seen = self.load.peak();
        if self.load.is_whole_cycle || seen == self.plan.peak {
            (seen, true)
        } else {
            (self.plan.peak, self.plan.peak_is_exact)
        }
    }

    /// With every offset at zero, all sweeps share the first pulse.
    fn unstaggered_peak(&self) -> Duration {
        self.sweeps.iter().map(|sweep| sweep.cost).sum()
    }

    pub(super) fn json(&self) -> serde_json::Result<String> {
        let names = self.sweeps.iter().map(|sweep| sweep.name.to_owned());
        let offsets: Map<_, _> = names
            .zip(self.offsets.iter().copied().map(Value::from))
            .collect();
        let (peak, is_exact) = self.peak();
        let object = json!({
            "version": VERSION,
            "offsets": offsets,
            "cycle": self.plan.cycle,
            "peak_ms": millis(peak),
            "peak_is_exact": is_exact,
            "unstaggered_peak_ms": millis(self.unstaggered_peak()),
            "pulses_counted": self.load.pulses.len(),
            "max_sweeps": self.load.most_sweeps(),
            "shared_pulses": self.load.shared(),
        });
        Ok(serde_json::to_string_pretty(&object)? + "\n")
    }

    pub(super) fn terminal(&self) -> String {
        let sweeps = count(self.sweeps.len() as u64, "sweep");
        let cycle = self
            .plan
            .cycle
            .map_or("more than 2^64 pulses".into(), |cycle| {
                count(cycle, "pulse")
            });
        let peak = match self.peak() {
            (peak, true) => format!("{} (exact)", show(peak)),
            (peak, false) => format!(
                "at most {} (a bound; {} was seen)",
                show(peak),
                show(self.load.peak())
            ),
        };
        let counted = count(self.load.pulses.len() as u64, "pulse");
        let scope = if self.load.is_whole_cycle {
            "the cycle's"
        } else {
            "the first"
        };
        let lines = [
            format!("{}: {sweeps}, in a cycle of {cycle}", printable(self.name)),
            self.table(),
            self.picture(),
            format!(
                "Peak: {peak}, against {} with no staggering.\nOf {scope} {counted}, {} shared, and none has more than {}.\n",
                show(self.unstaggered_peak()),
                match self.load.shared() {
                    1 => "1 is".to_owned(),
                    shared => format!("{} are", number(shared)),
                },
                count(self.load.most_sweeps(), "sweep"),
            ),
        ];
        lines.join("\n\n")
    }

    fn table(&self) -> String {
        let mut table = Table::new();
        table.load_style(presets::NOTHING);
        table.set_header(["sweep", "every", "offset", "cost", ""]);
        for (sweep, &offset) in self.sweeps.iter().zip(&self.offsets) {
            let pinned = sweep.pin.map(|_| "pinned".to_owned());
            let follows = sweep
                .follows
                .map(|(leader, _)| format!("follows {}", self.sweeps[leader].name));
            let notes: Vec<_> = pinned.into_iter().chain(follows).collect();
            table.add_row([
                printable(sweep.name),
                number(sweep.every),
                number(offset),
                show(sweep.cost),
                printable(&notes.join(", ")),
            ]);
        }
        for figures in table.column_iter_mut().skip(1).take(3) {
            figures.set_cell_alignment(CellAlignment::Right);
        }
        table.trim_fmt()
    }

    fn picture(&self) -> String {
        let shown = &self.load.pulses[..self.load.pulses.len().min(PICTURE_PULSES)];
        let (full, _) = self.peak();
        let bar = |pulse: &Pulse| match pulse.sweeps {
            0 => '·',
            _ => {
                let eighths =
                    (pulse.nanos * BARS.len() as u64).div_ceil((full.as_nanos() as u64).max(1));
                BARS[eighths.saturating_sub(1) as usize]
            }
        };
        let rows = shown
            .chunks(PICTURE_WIDTH)
            .enumerate()
            .map(|(row, pulses)| {
                format!(
                    "\n{:>5} {}",
                    row * PICTURE_WIDTH,
                    pulses.iter().map(bar).collect::<String>()
                )
            });
        let heading = format!(
            "Load by pulse, 0 to {} (█ is {}, · is no sweep):",
            shown.len() - 1,
            show(full)
        );
        heading + &rows.collect::<String>()
    }
}
