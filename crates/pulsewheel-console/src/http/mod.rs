//! The console's thread, and its routes. Those under `/api` and `/metrics` are public; those under
//! `/page` are the page's own, and change with it.

mod assets;
mod control;
mod guard;
mod reading;
mod server;
mod timers;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use pulsewheel::pulse::pacing::Control;
use tokio::sync::{mpsc, oneshot};

pub(crate) use guard::Guard;
pub(crate) use server::Server;

use crate::board::Board;
use crate::game::Request;

const LONGEST_BODY: usize = 4_096;
const LONGEST_WAIT_FOR_GAME: Duration = Duration::from_secs(10);

/// An error's status, and a sentence for a person.
type Refusal = (StatusCode, String);

struct Shared {
    board: Mutex<Board>,
    requests: mpsc::Sender<Request>,
    control: Arc<OnceLock<Control>>,
    /// Tells a page that the game has been restarted.
    instance: String,
}

type State = axum::extract::State<Arc<Shared>>;

impl Shared {
    fn board(&self) -> MutexGuard<'_, Board> {
        let mut board = self.board.lock().unwrap_or_else(PoisonError::into_inner);
        board.catch_up();
        board
    }

    /// Has the game thread do something between two pulses.
    async fn ask<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> Request,
    ) -> Result<T, Refusal> {
        let unavailable = |why: &str| (StatusCode::SERVICE_UNAVAILABLE, why.to_owned());
        let (reply, answer) = oneshot::channel();
        self.requests
            .try_send(request(reply))
            .map_err(|_| unavailable("too many requests are waiting for the game thread"))?;
        let answer = tokio::time::timeout(LONGEST_WAIT_FOR_GAME, answer).await;
        answer
            .ok()
            .and_then(Result::ok)
            .ok_or_else(|| unavailable("the game thread did not answer"))
    }
}

fn router(shared: Arc<Shared>, guard: Guard, hosts_routes: Router) -> Router {
    let guard = Arc::new(guard);
    let reading = Router::new()
        .route("/api/status", get(reading::status))
        .route("/api/trace", get(reading::trace))
        .route("/metrics", get(reading::metrics))
        .route("/page/live", get(reading::live))
        .route("/page/tables", get(reading::tables))
        .route("/page/pulses/{number}", get(reading::pulse))
        .route("/page/timers", get(timers::find))
        .route_layer(from_fn_with_state(Arc::clone(&guard), guard::reading));
    let controls = Router::new()
        .route("/api/control", post(control::apply))
        .route_layer(from_fn_with_state(Arc::clone(&guard), guard::controlling))
        .layer(DefaultBodyLimit::max(LONGEST_BODY));
    assets::router()
        .merge(reading)
        .merge(controls)
        .route_layer(from_fn_with_state(guard, guard::same_site))
        .with_state(shared)
        .fallback_service(hosts_routes)
}
