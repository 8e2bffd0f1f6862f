//! The HTML report in a real browser, on a small phone.

#[path = "../../../pulsewheel-console/tests/console/chromium.rs"]
mod chromium;

use serde_json::json;

use crate::World;
use chromium::Chromium;

/// A quiet run with one spike, a third of the way through.
fn report(pulses: u64) -> (World, String) {
    let kind = "a kind with a name that is too long for one line of a phone";
    let spike = format!(
        "kind = '{kind}', count = 12345, cost = '9us', first = {}",
        pulses / 3
    );
    let world = World::with_loads(pulses, &[&spike]);
    world.html();
    let url = format!("file://{}/report.html", world.0.path().display());
    (world, url)
}

/// The best contrast with the background, by the measure of WCAG, among the pixels that were really
/// painted in a strip across the plot. The strip lies between two lines of the grid, above the mean.
fn contrast_of_peak(page: &Chromium, plot: &str) -> f64 {
    let strip = page.value(&format!(
        "(box => ({{ x: box.x + scrollX, y: box.y + scrollY + 4, width: box.width, height: 2, scale: 1 }}))
         (document.querySelector('.{plot} path.peak').getBoundingClientRect())"
    ));
    let options = json!({ "clip": strip, "captureBeyondViewport": true });
    let png = &page.devtools("Page.captureScreenshot", options)["data"];
    let contrast = page.value(&format!(
        "createImageBitmap(new Blob([Uint8Array.from(atob({png}), it => it.charCodeAt())])).then(image => {{
            const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
            canvas.drawImage(image, 0, 0);
            const linear = byte => (byte <= 10 ? byte / 3294 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
            const light = Array.from({{ length: image.width }}, (_, x) => {{
                const [red, green, blue] = [...canvas.getImageData(x, 0, 1, 1).data].map(linear);
                return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
            }});
            return Math.max(...light) / Math.min(...light);
        }})"
    ));
    contrast.as_f64().unwrap()
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_lone_peak_stands_out_in_dark_and_in_light() {
    let (_world, url) = report(300_000);
    let page = Chromium::open(&url);
    for scheme in ["dark", "light"] {
        page.become_phone(scheme);
        for plot in ["time", "backlog", "lateness"] {
            let contrast = contrast_of_peak(&page, plot);
            assert!(contrast >= 3.0, "{plot} in {scheme}: {contrast}");
        }
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn labels_keep_apart_and_every_column_is_on_the_screen() {
    let page = Chromium::open("about:blank");
    page.become_phone("dark");
    let edges = |selector: &str| -> Vec<(f64, f64)> {
        let edges = page.value(&format!(
            "[...document.querySelectorAll({selector:?})].map(it => it.getBoundingClientRect())
                .filter(box => box.width > 0).map(box => [box.left, box.right])"
        ));
        serde_json::from_value(edges).unwrap()
    };
    for pulses in [41, 14_400, 60_000, 600_000, 1_200_000] {
        let (_world, url) = report(pulses);
        page.go_to(&url);
        let (labels, cells) = (edges(".backlog text[y='100%']"), edges("tbody td"));
        assert!(labels.len() >= 2, "{pulses}: {labels:?}");
        let are_apart = labels.windows(2).all(|pair| pair[0].1 + 4.0 < pair[1].0);
        assert!(are_apart, "{pulses}: {labels:?}");
        assert_eq!(cells.len(), 7);
        for (left, right) in cells.into_iter().chain(labels) {
            assert!(0.0 <= left && right <= 320.0, "{pulses}: {left} to {right}");
        }
        assert_eq!(page.value("document.documentElement.scrollWidth"), 320);
    }
}
