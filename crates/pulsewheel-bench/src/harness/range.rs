//! What several measurements of one thing come to.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub(crate) least: f64,
    pub(crate) median: f64,
    pub(crate) most: f64,
}

impl Range {
    /// # Panics
    /// If there are no samples.
    pub(crate) fn of(mut samples: Vec<f64>) -> Range {
        samples.sort_by(f64::total_cmp);
        Range {
            least: samples[0],
            median: samples[samples.len() / 2],
            most: samples[samples.len() - 1],
        }
    }
}

pub(crate) fn median(samples: Vec<f64>) -> f64 {
    Range::of(samples).median
}

/// # Panics
/// If there are no samples.
pub(crate) fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted[(sorted.len() - 1) * percent / 100]
}
