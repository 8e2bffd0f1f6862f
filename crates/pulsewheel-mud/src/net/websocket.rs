//! The WebSocket, which the console's port serves. A client sends a line in each text message, and
//! gets JSON with `text` and `secret`.

use std::error::Error as _;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::http::{HeaderMap, StatusCode, Uri, header, uri::Authority};
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::time::{Instant, sleep_until, timeout};
use tungstenite::error::ProtocolError;

use super::door::Throttle;
use super::wire::{Answer, Hangup, LONGEST_LINE, Line, Wire};
use super::{Door, page, session};

/// What any message counts for besides its length, so that empty ones are a flood too.
const COST_OF_A_MESSAGE: usize = 16;
/// Well within the minute after which many proxies drop a quiet connection.
const BETWEEN_PINGS: Duration = Duration::from_secs(20);
const MOST_UNANSWERED_PINGS: u32 = 3;

pub(crate) fn routes(door: &Arc<Door>) -> Router {
    page::routes().merge(socket_route(Arc::clone(door), BETWEEN_PINGS))
}

fn socket_route(door: Arc<Door>, between_pings: Duration) -> Router {
    let connect = async move |peer: ConnectInfo<SocketAddr>,
                              headers: HeaderMap,
                              upgrade: WebSocketUpgrade| {
        if headers.contains_key(header::ORIGIN) && is_from_our_page(&headers) != Some(true) {
            return (StatusCode::FORBIDDEN, "another site's page may not connect").into_response();
        }
        let ticket = door.admit(peer.ip());
        upgrade
            .read_buffer_size(4 * LONGEST_LINE)
            .max_frame_size(4 * LONGEST_LINE)
            .max_message_size(4 * LONGEST_LINE)
            .on_upgrade(move |socket| session::run(WebWire::new(socket, between_pings), ticket))
    };
    Router::new().route("/ws", get(connect))
}

/// A proxy may drop the port from `Host`, and then only the names can be compared.
fn is_from_our_page(headers: &HeaderMap) -> Option<bool> {
    let text = |name| headers.get(name)?.to_str().ok();
    let origin: Uri = text(header::ORIGIN)?.parse().ok()?;
    let ours: Authority = text(header::HOST)?.parse().ok()?;
    let usual_port = match origin.scheme_str()? {
        "https" | "wss" => 443,
        _ => 80,
    };
    let port = origin.port_u16().unwrap_or(usual_port);
    let is_our_port = ours.port_u16().is_none_or(|ours| ours == port);
    Some(origin.host()?.eq_ignore_ascii_case(ours.host()) && is_our_port)
}

struct WebWire {
    socket: WebSocket,
    throttle: Throttle,
    answer: Answer,
    between_pings: Duration,
    next_ping: Instant,
    unanswered_pings: u32,
    /// After a bad frame nothing more can be read.
    is_unreadable: bool,
}

impl WebWire {
    fn new(socket: WebSocket, between_pings: Duration) -> WebWire {
        WebWire {
            socket,
            throttle: Throttle::new(),
            answer: Answer::default(),
            between_pings,
            next_ping: Instant::now() + between_pings,
            unanswered_pings: 0,
            is_unreadable: false,
        }
    }

    /// Pings while it waits. Any message is a sign of life, and puts the next ping off.
    async fn receive(&mut self) -> Result<Message, Hangup> {
        loop {
            tokio::select! {
                biased;
                received = self.socket.recv() => {
                    self.next_ping = Instant::now() + self.between_pings;
                    self.unanswered_pings = 0;
                    return received.ok_or(Hangup::Closed)?.map_err(|error| {
                        let why = cause(&error);
                        self.is_unreadable = why != Hangup::Closed;
                        why
                    });
                }
                () = sleep_until(self.next_ping) => self.ping().await?,
            }
        }
    }

    async fn ping(&mut self) -> Result<(), Hangup> {
        if self.unanswered_pings == MOST_UNANSWERED_PINGS {
            return Err(Hangup::Silent);
        }
        self.next_ping = Instant::now() + self.between_pings;
        self.unanswered_pings += 1;
        self.send(Message::Ping(Default::default())).await
    }

    async fn send(&mut self, message: Message) -> Result<(), Hangup> {
        match timeout(session::TIME_TO_WRITE, self.socket.send(message)).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(Hangup::Closed),
        }
    }
}

impl Wire for WebWire {
    async fn read_line(&mut self) -> Result<Line, Hangup> {
        loop {
            let message = self.receive().await?;
            let length = message.clone().into_data().len();
            self.throttle.count(COST_OF_A_MESSAGE + length)?;
            match message {
                Message::Text(text) => {
                    let line = text.trim_end_matches(['\r', '\n']);
                    if line.len() > LONGEST_LINE {
                        return Err(Hangup::LongLine);
                    }
                    return Ok(line.to_owned().into());
                }
                // This is how a page tests the link, since a browser keeps pings from its scripts.
                Message::Binary(bytes) if bytes.is_empty() => self.write("").await?,
                _ => {}
            }
        }
    }

    fn expect(&mut self, answer: Answer) {
        self.answer = answer;
    }

    async fn write(&mut self, text: &str) -> Result<(), Hangup> {
        let message = serde_json::json!({ "text": text, "secret": self.answer == Answer::Secret });
        self.send(message.to_string().into()).await
    }

    async fn close(&mut self, why: Option<Hangup>) {
        let code = why.map_or(close_code::NORMAL, code_for);
        let reason = why.map(|why| why.to_string()).unwrap_or_default().into();
        let frame = CloseFrame { code, reason };
        _ = self.send(Message::Close(Some(frame))).await;
    }

    async fn linger(mut self) {
        if self.is_unreadable {
            return std::future::pending().await;
        }
        while let Some(Ok(_)) = self.socket.recv().await {}
    }
}

fn cause(error: &axum::Error) -> Hangup {
    use tungstenite::Error::{Capacity, Protocol, Utf8};
    match error.source().and_then(|source| source.downcast_ref()) {
        Some(Utf8(_)) => Hangup::NotUtf8,
        Some(Capacity(_)) => Hangup::LongLine,
        Some(Protocol(ProtocolError::ResetWithoutClosingHandshake)) => Hangup::Closed,
        Some(Protocol(_)) => Hangup::BadFrame,
        _ => Hangup::Closed,
    }
}

/// See RFC 6455, section 7.4.
fn code_for(why: Hangup) -> u16 {
    match why {
        Hangup::Closed | Hangup::Stopping => close_code::AWAY,
        Hangup::BadFrame => close_code::PROTOCOL,
        Hangup::NotUtf8 => close_code::INVALID,
        Hangup::Flood | Hangup::Attempts | Hangup::SlowLogin | Hangup::Silent => close_code::POLICY,
        Hangup::LongLine => close_code::SIZE,
        Hangup::Unavailable => close_code::ERROR,
        Hangup::Full => close_code::AGAIN,
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::net::TcpStream;

    use pulsewheel_console::{Console, ConsoleConfig};
    use tungstenite::Message;

    use super::*;
    use crate::config::Limits;
    use crate::store::{Accounts, Database};

    #[test]
    fn a_client_that_answers_pings_stays_and_one_that_does_not_is_dropped() {
        let folder = tempfile::TempDir::new().unwrap();
        let database = Database::open(folder.path()).unwrap();
        let accounts = Accounts::open(&database, &[]).unwrap();
        let door = Door::new(&Limits::default(), accounts, std::sync::mpsc::channel().0);
        let config = ConsoleConfig::default()
            .address(SocketAddr::from(([127, 0, 0, 1], 0)))
            .routes(socket_route(door, Duration::from_millis(500)));
        let console = Console::start(config).unwrap();
        let [mut alive, mut dead] = [(); 2].map(|()| {
            let stream = TcpStream::connect(console.address()).unwrap();
            let patience = Duration::from_secs(60);
            stream.set_read_timeout(Some(patience)).unwrap();
            let url = format!("ws://{}/ws", console.address());
            tungstenite::client(url, stream).unwrap().0
        });

        // Reading a message answers the ping before it.
        let pings = std::iter::repeat_with(|| alive.read().unwrap()).filter(Message::is_ping);
        assert_eq!(pings.take(5).count(), 5);

        let mut unread = Vec::new();
        dead.get_mut().read_to_end(&mut unread).unwrap();
        let last_words = [
            &1008_u16.to_be_bytes(),
            Hangup::Silent.to_string().as_bytes(),
        ]
        .concat();
        assert!(unread.ends_with(&last_words), "{unread:?}");
    }
}
