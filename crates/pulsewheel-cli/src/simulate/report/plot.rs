//! Draws a timeline as inline SVG, coloured by the page's style sheet.
//!
//! Only the shapes stretch with the page. Labels are placed by percentage, so they keep their size.

use maud::{Markup, html};

use crate::simulate::timeline::{Bucket, Timeline};
use crate::text::{count, number};

pub(super) struct Plot<'a> {
    pub(super) title: &'static str,
    pub(super) meaning: &'static str,
    pub(super) class: &'static str,
    pub(super) timeline: &'a Timeline,
    /// Limits to draw across the plot. Each name is also a CSS class.
    pub(super) guides: Vec<(&'static str, u64)>,
    /// Words a value for the axis.
    pub(super) tick: fn(u64) -> String,
    /// Words a value with its unit.
    pub(super) value: fn(u64) -> String,
}

impl Plot<'_> {
    pub(super) fn render(&self, pulses: u64) -> Markup {
        let timeline = self.timeline;
        let highest = self
            .guides
            .iter()
            .map(|guide| guide.1)
            .fold(timeline.max, u64::max);
        let y_step = round_step(highest, 4);
        let top = (highest / y_step + 1) * y_step;
        let depth = |value: f64| 100.0 - value * 100.0 / top as f64;
        let y = |value: u64| format!("{:.2}%", depth(value as f64));
        let x = |pulse: u64| format!("{:.3}%", pulse as f64 * 100.0 / pulses as f64);
        let peaks = steps(timeline, pulses, |bucket| depth(bucket.max as f64));
        let means = steps(timeline, pulses, |bucket| depth(bucket.mean()));
        let merged = timeline.pulses_per_bucket();
        let label = format!("{}: at most {}", self.title, (self.value)(timeline.max));
        html! {
            section.plot.(self.class) {
                h2 { (self.title) " " small { (self.meaning) } }
                p.legend {
                    @if merged > 1 {
                        span.peak { "peak" }
                        span.mean { "mean of each " (count(merged, "pulse")) }
                    }
                    @for (name, value) in &self.guides {
                        span.guide.(name) { (name) " " ((self.value)(*value)) }
                    }
                }
                div.frame { svg role="img" aria-label=(label) {
                    @for value in multiples(y_step, top) {
                        line.grid x2="100%" y1=(y(value)) y2=(y(value)) {}
                        text x="-8" y=(y(value)) dy="4" text-anchor="end" { ((self.tick)(value)) }
                    }
                    @for (index, pulse) in multiples(round_step(pulses, 6), pulses).enumerate() {
                        text.minor[index % 2 == 1] x=(x(pulse)) y="100%" dy="18" text-anchor="middle" {
                            (pulse_label(pulse, pulses))
                        }
                    }
                    svg viewBox="0 0 1000 100" preserveAspectRatio="none" {
                        path.peak d=(format!("M0 100{peaks}V100")) {}
                        @if merged > 1 { path.mean d=(format!("M0 {}", &means[1..])) {} }
                    }
                    @for (name, value) in &self.guides {
                        line.guide.(name) x2="100%" y1=(y(*value)) y2=(y(*value)) {}
                    }
                    @for bucket in &timeline.buckets {
                        rect x=(x(bucket.pulses.start)) width=(x(merged)) height="100%" {
                            title { (self.tooltip(bucket)) }
                        }
                    }
                } }
            }
        }
    }

    fn tooltip(&self, bucket: &Bucket) -> String {
        let [first, last] = [bucket.pulses.start, bucket.pulses.end - 1].map(number);
        let peak = (self.value)(bucket.max);
        if first == last {
            format!("pulse {first}: {peak}")
        } else {
            format!("pulses {first} to {last}: up to {peak}")
        }
    }
}

/// It has seven letters at most, so that every other one fits on a phone.
fn pulse_label(pulse: u64, pulses: u64) -> String {
    match pulse {
        0 => "pulse 0".to_owned(),
        _ if pulses < 100_000 => number(pulse),
        1..1_000_000 => format!("{}k", pulse / 1_000),
        _ => format!("{}M", pulse as f64 / 1e6),
    }
}

/// Path commands for a level line across each bucket, starting with a `V`.
fn steps(timeline: &Timeline, pulses: u64, depth: impl Fn(&Bucket) -> f64) -> String {
    let step = |bucket: &Bucket| {
        let right = bucket.pulses.end as f64 * 1000.0 / pulses as f64;
        format!("V{:.1}H{right:.1}", depth(bucket))
    };
    timeline.buckets.iter().map(step).collect()
}

/// The smallest of 1, 2, 5, 10, 20... that covers `span` in `parts` steps.
fn round_step(span: u64, parts: u64) -> u64 {
    let least = span.div_ceil(parts).max(1);
    let power = 10_u64.pow(least.ilog10());
    let mut steps = [1, 2, 5].into_iter().map(|digit| digit * power);
    steps.find(|&step| step >= least).unwrap_or(10 * power)
}

fn multiples(step: u64, end: u64) -> impl Iterator<Item = u64> {
    (0..=end / step).map(move |index| index * step)
}
