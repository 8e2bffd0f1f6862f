//! `/api/control` and `/api/capture`: orders that need the token. None interrupts a pulse.

use std::ffi::OsStr;
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use pulsewheel::pulse::pacing::Speed;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Chosen, Refusal, our_fault};
use crate::game::Request;

const MOST_STEPS: u64 = 10_000;

// The empty braces make serde refuse unknown fields in those variants too.
#[derive(Debug, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
enum Order {
    Freeze {},
    Thaw {},
    Step { pulses: Option<u64> },
    Speed { factor: f64 },
    Job { key: String, enabled: bool },
    Check {},
}

/// The body is read whatever its content type says, as `curl -d` calls everything a form.
pub(super) async fn apply(chosen: Chosen, body: Bytes) -> Result<Json<Value>, Refusal> {
    let watched = chosen.running()?;
    let order: Order = serde_json::from_slice(&body).map_err(bad_order)?;
    tracing::info!(
        ?order,
        r#loop = watched.name.as_deref(),
        "an order came from the console"
    );
    let control = || {
        let why = "the game has not given the console control of its pace";
        watched
            .control()
            .ok_or((StatusCode::CONFLICT, why.to_owned()))
    };
    match order {
        Order::Freeze {} => control()?.freeze(),
        Order::Thaw {} => control()?.thaw(),
        Order::Step { pulses } => match pulses.unwrap_or(1) {
            pulses @ 1..=MOST_STEPS => control()?.step(pulses),
            _ => return Err(bad_order(format!("a step is 1 to {MOST_STEPS} pulses"))),
        },
        Order::Speed { factor } => control()?.set_speed(Speed::new(factor).map_err(bad_order)?),
        Order::Job { key, enabled } => chosen
            .ask(|reply| Request::SetJob(key, enabled, reply))
            .await?
            .map_err(|error| (StatusCode::NOT_FOUND, error.to_string()))?,
        Order::Check {} => {
            if let Err(problem) = chosen.ask(Request::Check).await? {
                return Ok(Json(json!({ "ok": false, "problem": problem.to_string() })));
            }
        }
    }
    Ok(Json(json!({ "ok": true })))
}

/// Answers once the file is on disk.
pub(super) async fn capture(chosen: Chosen) -> Result<Json<Value>, Refusal> {
    let watched = Arc::clone(chosen.running()?);
    let why = "the game has not named a folder for captures";
    let desk = (chosen.shared.captures.as_ref()).ok_or((StatusCode::CONFLICT, why.into()))?;
    let why = "too many captures have been asked for; try again in two seconds";
    let answer = (desk.request(watched)).ok_or((StatusCode::TOO_MANY_REQUESTS, why.into()))?;
    let path = (answer.await.map_err(our_fault)?)
        .map_err(|error| our_fault(format!("the capture cannot be written: {error}")))?;
    let (file, path) = (
        path.file_name().map(OsStr::to_string_lossy),
        path.to_string_lossy(),
    );
    Ok(Json(json!({ "ok": true, "file": file, "path": path })))
}

fn bad_order(why: impl ToString) -> Refusal {
    (StatusCode::BAD_REQUEST, why.to_string())
}
