//! The page's files, built into the binary. They hold nothing about the game, so need no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

macro_rules! files {
    ($($name:literal),+ $(,)?) => {
        &[$((concat!("/page/", $name), include_str!(concat!("../../page/", $name)))),+]
    };
}

const INDEX: &str = include_str!("../../page/index.html");
const FILES: &[(&str, &str)] = files![
    "api.js",
    "axis.js",
    "capture.js",
    "charts.js",
    "controls.js",
    "dom.js",
    "format.js",
    "icon.svg",
    "loop.js",
    "loops.js",
    "main.js",
    "notice.js",
    "overview.js",
    "style.css",
    "suggestions.js",
    "tables.js",
    "timeline.js",
    "timers.js",
    "token.js",
    "vendor/LICENSE",
    "vendor/uPlot.iife.min.js",
    "vendor/uPlot.min.css",
];

pub(super) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let files = FILES.iter().copied().chain([("/", INDEX)]);
    files.fold(Router::new(), |router, (path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("/") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/plain; charset=utf-8",
        };
        router.route(path, get(([(header::CONTENT_TYPE, kind)], text)))
    })
}
