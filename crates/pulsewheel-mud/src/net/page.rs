//! The play page's files, which are built into the program.

use axum::Router;
use axum::http::header;
use axum::response::Redirect;
use axum::routing::get;

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript";
const POLICY: &str = "default-src 'self'; frame-ancestors 'none'";

#[rustfmt::skip]
const FILES: [(&str, &str, &str); 7] = [
    ("/play", HTML, include_str!("../../page/play.html")),
    ("/play.css", "text/css", include_str!("../../page/play.css")),
    ("/play.js", SCRIPT, include_str!("../../page/play.js")),
    ("/play/history.js", SCRIPT, include_str!("../../page/play/history.js")),
    ("/play/link.js", SCRIPT, include_str!("../../page/play/link.js")),
    ("/play/log.js", SCRIPT, include_str!("../../page/play/log.js")),
    ("/play/session.js", SCRIPT, include_str!("../../page/play/session.js")),
];

pub(super) fn routes() -> Router {
    let mut router = Router::new().route("/play/", get(Redirect::permanent("/play")));
    for (path, kind, text) in FILES {
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_SECURITY_POLICY, POLICY),
        ];
        router = router.route(path, get((headers, text)));
    }
    router
}
