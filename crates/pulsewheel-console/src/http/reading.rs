//! The routes that are answered from the board, without the game thread.

use axum::extract::{Path, Query};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::json;

use super::guard::HasToken;
use super::{Refusal, State};
use crate::board::trace;

pub(super) async fn status(shared: State) -> Response {
    Json(shared.board().status(shared.control.get())).into_response()
}

pub(super) async fn metrics(shared: State) -> Result<Response, Refusal> {
    let text = shared
        .board()
        .metrics(shared.control.get())
        .map_err(our_fault)?;
    let format = "text/plain; version=0.0.4; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, format)], text).into_response())
}

/// The recent pulses, after any older ones that are slow.
pub(super) async fn trace(shared: State) -> Result<Response, Refusal> {
    let mut pulses = {
        let board = shared.board();
        Vec::from_iter(board.pulses_after(0).chain(board.slow()).cloned())
    };
    pulses.sort_by_key(|pulse| pulse.summary.number);
    pulses.dedup_by_key(|pulse| pulse.summary.number);
    // It can be megabytes, and the game's own routes share this thread.
    let written = tokio::task::spawn_blocking(move || trace::write(&pulses)).await;
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"pulses.trace.json\"",
        ),
    ];
    Ok((headers, written.map_err(our_fault)?.map_err(our_fault)?).into_response())
}

#[derive(Deserialize)]
pub(super) struct Seen {
    #[serde(default)]
    after: u64,
}

pub(super) async fn live(
    shared: State,
    has_token: Extension<HasToken>,
    seen: Query<Seen>,
) -> Response {
    let board = shared.board();
    Json(json!({
        "instance": shared.instance,
        "has_token": has_token.0.0,
        "status": board.status(shared.control.get()),
        "pulses": Vec::from_iter(board.pulses_after(seen.after).map(|pulse| &pulse.summary)),
        "slow": Vec::from_iter(board.slow().map(|pulse| &pulse.summary)),
    }))
    .into_response()
}

pub(super) async fn tables(shared: State) -> Response {
    Json(shared.board().tables()).into_response()
}

pub(super) async fn pulse(shared: State, Path(number): Path<u64>) -> Response {
    match shared.board().pulse(number) {
        Some(pulse) => Json(pulse).into_response(),
        None => (StatusCode::NOT_FOUND, "that pulse is no longer kept").into_response(),
    }
}

fn our_fault(error: impl ToString) -> Refusal {
    (StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
}
