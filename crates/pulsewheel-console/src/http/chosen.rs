//! Which loop a request is about: the one that `?loop=` names, the unnamed one, or a capture's.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use tokio::sync::oneshot;

use super::{Refusal, Shared};
use crate::board::{History, ShownTables, Status};
use crate::capture::Contents;
use crate::game::Request;
use crate::load::Measured;
use crate::loops::Watched;

const LONGEST_WAIT_FOR_GAME: Duration = Duration::from_secs(10);

/// A capture that is on view.
pub(crate) struct Exhibit {
    pub(super) contents: Box<Contents>,
    history: History,
}

impl Exhibit {
    pub(crate) fn new(contents: Box<Contents>) -> Exhibit {
        Exhibit {
            history: History::of(&contents.pulses, &contents.slow),
            contents,
        }
    }
}

pub(super) struct Chosen {
    pub(super) shared: Arc<Shared>,
    pub(super) watched: Arc<Watched>,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(rename = "loop")]
    name: Option<String>,
}

impl FromRequestParts<Arc<Shared>> for Chosen {
    type Rejection = Refusal;

    async fn from_request_parts(
        parts: &mut Parts,
        shared: &Arc<Shared>,
    ) -> Result<Chosen, Refusal> {
        let Query(Choice { name }) =
            Query::try_from_uri(&parts.uri).map_err(|why| (why.status(), why.body_text()))?;
        let on_view = (shared.exhibit.as_ref()).and_then(|it| it.contents.moment.name.as_ref());
        let watched = match name {
            Some(name) if Some(&name) != on_view => (shared.loops.find(&name))
                .ok_or_else(|| (StatusCode::NOT_FOUND, format!("no loop is named {name:?}")))?,
            _ => Arc::clone(&shared.loops.unnamed),
        };
        Ok(Chosen {
            shared: Arc::clone(shared),
            watched,
        })
    }
}

impl Chosen {
    pub(super) fn status(&self) -> Status {
        match &self.shared.exhibit {
            Some(exhibit) => exhibit.contents.status.clone(),
            None => self.watched.status(),
        }
    }

    pub(super) fn tables(&self) -> ShownTables {
        match &self.shared.exhibit {
            Some(exhibit) => exhibit.contents.tables.clone(),
            None => self.watched.board().tables(),
        }
    }

    pub(super) fn with_history<T>(&self, read: impl FnOnce(&History) -> T) -> T {
        match &self.shared.exhibit {
            Some(exhibit) => read(&exhibit.history),
            None => read(&self.watched.board().history),
        }
    }

    pub(super) fn measured(&self) -> Result<Option<Measured>, Refusal> {
        Ok(match &self.shared.exhibit {
            Some(exhibit) => exhibit.contents.load.clone(),
            None => self.running()?.board().load.measured(),
        })
    }

    /// For what only a real loop can do.
    pub(super) fn running(&self) -> Result<&Arc<Watched>, Refusal> {
        self.shared.refuse_if_viewing()?;
        if self.watched.name.is_none() && self.shared.loops.are_all_named() {
            let why = "this console's loops have names; choose one with `?loop=NAME`";
            return Err((StatusCode::BAD_REQUEST, why.into()));
        }
        Ok(&self.watched)
    }

    /// Has the game thread do something between two pulses.
    pub(super) async fn ask<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> Request,
    ) -> Result<T, Refusal> {
        let unavailable = |why: &str| (StatusCode::SERVICE_UNAVAILABLE, why.to_owned());
        let (reply, answer) = oneshot::channel();
        (self.running()?.requests)
            .try_send(request(reply))
            .map_err(|_| unavailable("too many requests are waiting for the game thread"))?;
        let answer = tokio::time::timeout(LONGEST_WAIT_FOR_GAME, answer).await;
        answer
            .ok()
            .and_then(Result::ok)
            .ok_or_else(|| unavailable("the game thread did not answer"))
    }
}
