//! A game that had a route at one of the console's later paths keeps it.

#![cfg(feature = "axum-0-8")]

use pulsewheel_console::axum::Router;
use pulsewheel_console::axum::extract::Path;
use pulsewheel_console::axum::http::StatusCode;
use pulsewheel_console::axum::routing::{get, post};

use crate::*;

fn serving(routes: Router) -> (Console, Client) {
    let console = Console::start(any_port().routes(routes)).unwrap();
    let client = Client::of(&console);
    (console, client)
}

#[test]
fn the_games_routes_win_and_the_page_has_twins() {
    let routes = Router::new()
        .route(
            "/api/capture",
            post(async |flag: String| format!("{flag} is taken")),
        )
        .route(
            "/api/workload",
            get((StatusCode::NOT_FOUND, "no such worker")),
        )
        .route("/api/{what}", get(async |Path(what): Path<String>| what));
    let (_console, client) = serving(routes);
    let flag = client.send("/api/capture", &[], Some("red"));
    assert_eq!(flag, (200, "red is taken".into()));
    assert_eq!(
        client.send("/api/workload", &[], None),
        (404, "no such worker".into())
    );
    assert_eq!(client.text("/api/loops"), "loops");

    assert_eq!(client.json("/page/loops")["total"], 0);
    let (status, why) = client.post("/page/capture", "");
    assert!(status == 409 && why.contains("folder"), "{why}");
}

#[test]
fn a_games_page_for_not_found_or_another_method_hides_nothing() {
    let routes = Router::new()
        .route("/api/loops", post("looped"))
        .fallback((StatusCode::NOT_FOUND, "you are lost"));
    let (_console, client) = serving(routes);
    assert_eq!(client.json("/api/loops")["total"], 0);
    assert_eq!(client.post("/api/loops", "").1, "looped");
    assert_eq!(client.post("/api/capture", "").0, 409);
    assert_eq!(client.send("/elsewhere", &[], None).1, "you are lost");
}

#[test]
fn the_later_paths_are_guarded_like_the_rest() {
    let (_console, client) = serving(Router::new());
    for root in ["/api", "/page"] {
        assert_eq!(
            client.send(&format!("{root}/capture"), &[], Some("")).0,
            401
        );
        for path in [format!("{root}/loops"), format!("{root}/workload")] {
            assert_eq!(client.send(&path, &[("Via", "proxy")], None).0, 401);
            assert_eq!(client.send(&path, &[("Origin", "null")], None).0, 403);
        }
    }
}
