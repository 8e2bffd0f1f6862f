//! The routes that are answered from the boards, without a game thread.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::json;

use super::guard::HasToken;
use super::{Chosen, Refusal, Shared, our_fault};
use crate::board::metrics::Scrape;
use crate::board::trace;
use crate::loops::Overview;

pub(super) async fn status(chosen: Chosen) -> Response {
    Json(chosen.status()).into_response()
}

/// Those of one named loop, or else of every loop.
pub(super) async fn metrics(Chosen { shared, watched }: Chosen) -> Result<Response, Refusal> {
    shared.refuse_if_viewing()?;
    let text = aside(move || {
        let is_of_one = watched.name.is_some();
        let loops = if is_of_one {
            vec![watched]
        } else {
            shared.loops.all()
        };
        let mut scrape = Scrape::new()?;
        for watched in loops {
            let (name, is_detailed) = (watched.name.as_deref(), is_of_one || watched.is_detailed);
            scrape.add_loop(name, &watched.board(), watched.control(), is_detailed);
        }
        scrape.text()
    });
    let format = "text/plain; version=0.0.4; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, format)], text.await?).into_response())
}

/// The recent pulses, after any older ones that are slow.
pub(super) async fn trace(chosen: Chosen) -> Result<Response, Refusal> {
    let mut pulses = chosen.with_history(|history| {
        Vec::from_iter(history.pulses_after(0).chain(history.slow()).cloned())
    });
    pulses.sort_by_key(|pulse| pulse.summary.number);
    pulses.dedup_by_key(|pulse| pulse.summary.number);
    let written = aside(move || trace::write(&pulses)).await?;
    Ok(download("pulses.trace.json", "application/json", written))
}

pub(super) async fn workload(chosen: Chosen) -> Result<Response, Refusal> {
    let why = "no load has been measured: that takes a few pulses, with analytics on";
    let measured = chosen
        .measured()?
        .ok_or((StatusCode::CONFLICT, why.into()))?;
    let kind = "application/toml; charset=utf-8";
    Ok(download("workload.toml", kind, measured.workload()))
}

#[derive(Deserialize)]
pub(super) struct Listing {
    most: Option<usize>,
}

pub(super) async fn loops(
    State(shared): State<Arc<Shared>>,
    Query(Listing { most }): Query<Listing>,
) -> Result<Response, Refusal> {
    let written = aside(move || {
        let (loops, most) = (shared.loops.all(), most.unwrap_or(usize::MAX));
        serde_json::to_vec(&Overview::of(loops.iter().map(Arc::as_ref), most))
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], written.await?).into_response())
}

#[derive(Deserialize)]
pub(super) struct Seen {
    #[serde(default)]
    after: u64,
}

pub(super) async fn live(
    chosen: Chosen,
    Extension(HasToken(has_token)): Extension<HasToken>,
    seen: Query<Seen>,
) -> Response {
    let shared = &chosen.shared;
    let mut live = json!({
        "instance": format!("{}-{}", shared.instance, chosen.watched.serial),
        "has_token": has_token && shared.exhibit.is_none(),
        "status": chosen.status(),
        "loops": shared.loops.named_count(),
        "overview": shared.loops.are_all_named(),
        "captures": shared.captures.is_some(),
        "capture": shared.exhibit.as_ref().map(|it| &it.contents.moment),
    });
    chosen.with_history(|history| {
        let new = history.pulses_after(seen.after);
        live["pulses"] = new.map(|pulse| json!(pulse.summary)).collect();
        live["slow"] = history.slow().map(|pulse| json!(pulse.summary)).collect();
    });
    Json(live).into_response()
}

pub(super) async fn tables(chosen: Chosen) -> Response {
    Json(chosen.tables()).into_response()
}

pub(super) async fn pulse(chosen: Chosen, Path(number): Path<u64>) -> Response {
    chosen.with_history(|history| match history.pulse(number) {
        Some(pulse) => Json(pulse).into_response(),
        None => (StatusCode::NOT_FOUND, "that pulse is no longer kept").into_response(),
    })
}

/// For an answer that can be megabytes, since the game's own routes share this thread.
async fn aside<T: Send + 'static, E: ToString + Send + 'static>(
    write: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<T, Refusal> {
    let written = tokio::task::spawn_blocking(write).await;
    written.map_err(our_fault)?.map_err(our_fault)
}

fn download(name: &str, kind: &str, body: impl IntoResponse) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_DISPOSITION, &disposition),
    ];
    (headers, body).into_response()
}
