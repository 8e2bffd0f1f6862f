//! Looking up pending timers. An answer may be short, or empty, and still have more after it.

use axum::Json;
use axum::extract;
use axum::http::StatusCode;
use pulsewheel::diagnostics::{PendingTimer, Query};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Chosen, Refusal};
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
    chosen: Chosen,
    extract::Query(wanted): extract::Query<Wanted>,
) -> Result<Json<Value>, Refusal> {
    let given = |field: Option<String>| field.filter(|text| !text.trim().is_empty());
    let owner_key = given(wanted.owner).map(|key| key.trim().parse());
    let search = Search {
        place: resume(wanted.from)?.unwrap_or_else(|| Search::start(given(wanted.kind))),
        owner_key: (owner_key.transpose()).map_err(|_| bad("an owner's key is a whole number"))?,
        most: wanted.most.unwrap_or(LARGEST_PAGE).clamp(1, LARGEST_PAGE),
    };
    let (timers, next) = chosen.ask(|reply| Request::Timers(search, reply)).await?;
    Ok(Json(json!({
        "timers": Vec::from_iter(timers.iter().map(row)),
        "next": bookmark(next),
    })))
}

#[derive(Deserialize)]
pub(super) struct Survey {
    /// The `next` of an earlier answer.
    from: Option<String>,
}

/// The kinds that are pending. Analytics know only those that have run.
pub(super) async fn kinds(
    chosen: Chosen,
    extract::Query(survey): extract::Query<Survey>,
) -> Result<Json<Value>, Refusal> {
    let query = resume(survey.from)?.unwrap_or_else(Query::all);
    let (kinds, next) = chosen.ask(|reply| Request::Kinds(query, reply)).await?;
    Ok(Json(json!({ "kinds": kinds, "next": bookmark(next) })))
}

fn bookmark(place: Option<impl Serialize>) -> Option<String> {
    place.map(|place| json!(place).to_string())
}

fn resume<T: DeserializeOwned>(bookmark: Option<String>) -> Result<Option<T>, Refusal> {
    let place = bookmark.map(|text| serde_json::from_str(&text)).transpose();
    place.map_err(|_| bad("that is not a place in a listing"))
}

fn bad(why: &str) -> Refusal {
    (StatusCode::BAD_REQUEST, why.to_owned())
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
        "effective_time_scale": f64::from(timer.effective_time_scale.to_thousandths()) / 1e3,
        "pauses_tie": timer.pauses_tie,
        "holds_tie": timer.holds_tie,
    })
}
