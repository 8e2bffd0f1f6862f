//! Our lead over the ring as a picture: a bar for each workload's median, and a line for its range.

use svg::Document;
use svg::node::element::{Line, Rectangle, Text};

use crate::harness::Range;

const WIDTH: f64 = 640.0;
const ROW: f64 = 28.0;
/// The edges of the plot. The names are to its left, and the figures to its right.
const LEFT: f64 = 80.0;
const RIGHT: f64 = 490.0;
const TOP: f64 = 40.0;

const INK: &str = "#24292f";
const AHEAD: &str = "#6fb3e0";
const BEHIND: &str = "#f2b06b";

fn text(words: impl Into<String>, x: f64, y: f64, anchor: &str) -> Text {
    Text::new(words)
        .set("x", x.round())
        .set("y", y)
        .set("text-anchor", anchor)
}

fn line((x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> Line {
    Line::new()
        .set("x1", x1.round())
        .set("y1", y1)
        .set("x2", x2.round())
        .set("y2", y2)
        .set("stroke", INK)
}

fn block((x, y): (f64, f64), (width, height): (f64, f64), colour: &str) -> Rectangle {
    Rectangle::new()
        .set("x", x)
        .set("y", y)
        .set("width", width.round())
        .set("height", height)
        .set("fill", colour)
}

pub(super) fn draw(leads: &[(&str, Range)]) -> Document {
    let widest = leads.iter().map(|(_, lead)| lead.most).fold(1.5, f64::max);
    let x = |lead: f64| LEFT + (RIGHT - LEFT) * lead / widest;
    let bottom = TOP + ROW * leads.len() as f64;
    let height = bottom + ROW;
    let title = "Speed against a hand-rolled ring: the median, and the range. Longer is better.";
    let mut chart = Document::new()
        .set("viewBox", (0, 0, WIDTH, height))
        .set("width", WIDTH)
        .set("font-family", "sans-serif")
        .set("font-size", 13)
        .set("fill", INK)
        // Its own background, so that it can be read on a dark page.
        .add(block((0.0, 0.0), (WIDTH, height), "white"))
        .add(text(title, WIDTH / 2.0, 22.0, "middle"));
    for (row, (name, lead)) in leads.iter().enumerate() {
        let Range {
            least,
            median,
            most,
        } = *lead;
        let y = TOP + ROW * (row as f64 + 0.5);
        let colour = if median >= 1.0 { AHEAD } else { BEHIND };
        let figures = format!("{median:.2}x ({least:.2}–{most:.2})");
        chart = chart
            .add(text(*name, LEFT - 10.0, y + 4.0, "end"))
            .add(block((LEFT, y - 9.0), (x(median) - LEFT, 18.0), colour))
            .add(line((x(least), y), (x(most), y)).set("stroke-width", 2))
            .add(text(figures, RIGHT + 12.0, y + 4.0, "start"));
    }
    chart
        .add(line((x(1.0), TOP - 4.0), (x(1.0), bottom + 4.0)).set("stroke-dasharray", 3))
        .add(text("level with the ring", x(1.0), bottom + 18.0, "middle"))
}
