//! The play page and its WebSocket, which the console's port serves. A client sends a line in each
//! text message, and gets JSON with `text` and `secret`.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{ConnectInfo, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::door::Throttle;
use super::{Door, Hangup, LONGEST_LINE, Wire, session};

/// What any message counts for besides its length, so that empty ones are a flood too.
const COST_OF_A_MESSAGE: usize = 16;

pub(crate) fn routes(door: &Arc<Door>) -> Router {
    let file = |kind, text| {
        let policy = "default-src 'self'; frame-ancestors 'none'";
        get((
            [
                (header::CONTENT_TYPE, kind),
                (header::CONTENT_SECURITY_POLICY, policy),
            ],
            text,
        ))
    };
    Router::new()
        .route(
            "/play",
            file(
                "text/html; charset=utf-8",
                include_str!("../../page/play.html"),
            ),
        )
        .route(
            "/play.css",
            file("text/css", include_str!("../../page/play.css")),
        )
        .route(
            "/play.js",
            file("text/javascript", include_str!("../../page/play.js")),
        )
        .route("/ws", get(connect))
        .with_state(Arc::clone(door))
}

async fn connect(
    door: State<Arc<Door>>,
    peer: ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if is_from_another_site(&headers) {
        return (StatusCode::FORBIDDEN, "another site's page may not connect").into_response();
    }
    let ticket = door.admit(peer.ip());
    upgrade
        .read_buffer_size(4 * LONGEST_LINE)
        .max_frame_size(4 * LONGEST_LINE)
        .max_message_size(4 * LONGEST_LINE)
        .on_upgrade(|socket| {
            session::run(
                WebWire {
                    socket,
                    throttle: Throttle::new(),
                },
                ticket,
            )
        })
}

fn is_from_another_site(headers: &HeaderMap) -> bool {
    let text = |name| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    text(header::ORIGIN)
        .is_some_and(|origin| origin.split_once("://").map(|(_, host)| host) != text(header::HOST))
}

struct WebWire {
    socket: WebSocket,
    throttle: Throttle,
}

impl Wire for WebWire {
    async fn read_line(&mut self) -> Result<String, Hangup> {
        loop {
            let message = self
                .socket
                .recv()
                .await
                .and_then(Result::ok)
                .ok_or(Hangup::Closed)?;
            let line = match &message {
                Message::Text(text) => Some(text.trim_end_matches(['\r', '\n']).to_owned()),
                _ => None,
            };
            self.throttle
                .count(COST_OF_A_MESSAGE + message.into_data().len())?;
            match line {
                Some(line) if line.len() > LONGEST_LINE => return Err(Hangup::LongLine),
                Some(line) => return Ok(line),
                None => {}
            }
        }
    }

    async fn write(&mut self, text: &str, secret: bool) -> Result<(), Hangup> {
        let message = serde_json::json!({ "text": text, "secret": secret });
        self.socket
            .send(message.to_string().into())
            .await
            .map_err(|_| Hangup::Closed)
    }

    async fn close(mut self) {
        let (code, reason) = (close_code::NORMAL, "".into());
        let frame = Message::Close(Some(CloseFrame { code, reason }));
        if self.socket.send(frame).await.is_ok() {
            while self.read_line().await.is_ok() {}
        }
    }
}
