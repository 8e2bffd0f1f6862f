//! The console's thread, and its routes. Those under `/api` and `/metrics` are public; those under
//! `/page` are the page's own, and change with it.

mod assets;
mod chosen;
mod control;
mod guard;
mod reading;
mod server;
mod timers;
mod yielding;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};

pub(crate) use chosen::Exhibit;
pub(crate) use guard::{Guard, random_name};
pub(crate) use server::Server;

use crate::capture::Desk;
use crate::loops::Loops;
use chosen::Chosen;

const LONGEST_BODY: usize = 4_096;
/// A game may have a route of its own at one of these. The page uses their twins under `/page`.
const YIELDING: [&str; 3] = ["/api/loops", "/api/workload", "/api/capture"];

/// An error's status, and a sentence for a person.
type Refusal = (StatusCode, String);

pub(crate) struct Shared {
    pub(crate) loops: Arc<Loops>,
    pub(crate) captures: Option<Arc<Desk>>,
    /// It is shown in place of the unnamed loop.
    pub(crate) exhibit: Option<Exhibit>,
    /// Tells a page that the game has been restarted.
    pub(crate) instance: String,
}

impl Shared {
    fn refuse_if_viewing(&self) -> Result<(), Refusal> {
        let why = "this is a capture, which can only be read";
        match self.exhibit {
            Some(_) => Err((StatusCode::CONFLICT, why.into())),
            None => Ok(()),
        }
    }
}

fn router(shared: Arc<Shared>, guard: Guard, games_routes: Router) -> Router {
    let guard = Arc::new(guard);
    let guarded = |open: Router<_>, reading: Router<_>, controls: Router<_>| {
        let reading = reading.route_layer(from_fn_with_state(Arc::clone(&guard), guard::reading));
        let controls = controls
            .route_layer(from_fn_with_state(Arc::clone(&guard), guard::controlling))
            .layer(DefaultBodyLimit::max(LONGEST_BODY));
        (open.merge(reading).merge(controls))
            .route_layer(from_fn_with_state(Arc::clone(&guard), guard::same_site))
            .with_state(Arc::clone(&shared))
    };
    let twins = |[loops, workload, capture]: [&str; 3]| {
        let reading = Router::new()
            .route(loops, get(reading::loops))
            .route(workload, get(reading::workload));
        (
            reading,
            Router::new().route(capture, post(control::capture)),
        )
    };

    let (reading, controls) = twins(YIELDING);
    let yielding = guarded(Router::new(), reading, controls);

    let (reading, controls) = twins(["/page/loops", "/page/workload", "/page/capture"]);
    let reading = reading
        .route("/api/status", get(reading::status))
        .route("/api/trace", get(reading::trace))
        .route("/metrics", get(reading::metrics))
        .route("/page/live", get(reading::live))
        .route("/page/tables", get(reading::tables))
        .route("/page/kinds", get(timers::kinds))
        .route("/page/pulses/{number}", get(reading::pulse))
        .route("/page/timers", get(timers::find));
    let controls = controls.route("/api/control", post(control::apply));
    guarded(assets::router(), reading, controls).fallback_service(yielding::router(
        games_routes,
        yielding,
        &YIELDING,
    ))
}

fn our_fault(error: impl ToString) -> Refusal {
    (StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
}
