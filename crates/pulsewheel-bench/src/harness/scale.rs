//! The factor by which a run shrinks or enlarges its workloads.

use std::str::FromStr;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale(pub(crate) f64);

impl Scale {
    pub(crate) fn of(self, count: u64) -> u64 {
        (count as f64 * self.0).round().max(1.0) as u64
    }
}

impl FromStr for Scale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(factor @ 0.001..=10.0) => Ok(Self(factor)),
            _ => Err("expected a number from 0.001 to 10"),
        }
    }
}
