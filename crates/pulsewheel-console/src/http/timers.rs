//! Looking up pending timers. An answer may be short, or empty, and still have more after it.

use axum::Json;
use axum::extract;
use axum::http::StatusCode;
use pulsewheel::diagnostics::{PendingTimer, Query};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Refusal, State};
use crate::game::{Request, Search};

const LARGEST_PAGE: u32 = 100;

#[derive(Deserialize)]
pub(super) struct Wanted {
    kind: Option<String>,
    owner: Option<String>,
    most: Option<u32>,
    /// The `next` of an earlier answer.
    from: Option<String>,
}

pub(super) async fn find(
    shared: State,
    extract::Query(wanted): extract::Query<Wanted>,
) -> Result<Json<Value>, Refusal> {
    let bad = |why: &str| (StatusCode::BAD_REQUEST, why.to_owned());
    let query = match (wanted.from, wanted.kind) {
        (Some(from), _) => {
            serde_json::from_str(&from).map_err(|_| bad("that is not a place in a listing"))?
        }
        (None, Some(kind)) => Query::all().kind(kind),
        (None, None) => Query::all(),
    };
    let owner_key = wanted.owner.map(|key| key.trim().parse()).transpose();
    let search = Search {
        query,
        owner_key: owner_key.map_err(|_| bad("an owner's key is a whole number"))?,
        most: wanted.most.unwrap_or(LARGEST_PAGE).clamp(1, LARGEST_PAGE),
    };
    let (timers, next) = shared.ask(|reply| Request::Timers(search, reply)).await?;
    Ok(Json(json!({
        "timers": Vec::from_iter(timers.iter().map(row)),
        "next": next.map(|query| json!(query).to_string()),
    })))
}

/// Keys, names and deadlines go as text, since a browser's numbers hold only 53 bits.
fn row(timer: &PendingTimer) -> Value {
    let text = |key: Option<u64>| key.map(|key| key.to_string());
    json!({
        "kind": timer.kind,
        "deadline": timer.deadline.0.to_string(),
        "late": timer.late.0,
        "priority": timer.priority,
        "paused": timer.paused,
        "repeats": timer.repeats,
        "key": text(timer.key),
        "owner": text(timer.owner_key),
        "target": text(timer.target_key),
        "tie": text(timer.tie_key),
        "owner_path": Vec::from_iter(timer.owner_path.iter().map(u64::to_string)),
        "held": timer.held,
        "waiting": timer.waiting,
        "time_scale": f64::from(timer.time_scale.to_thousandths()) / 1e3,
        "pauses_tie": timer.pauses_tie,
        "holds_tie": timer.holds_tie,
    })
}
