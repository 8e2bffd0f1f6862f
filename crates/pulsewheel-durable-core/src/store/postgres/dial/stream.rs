//! The stream that the driver talks through: plain or TLS, and under a time limit until start-up is over.

use std::convert::Infallible;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Instant;

use postgres::Socket;
use postgres::tls::{ChannelBinding, MakeTlsConnect, TlsConnect, TlsStream};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::time::{Sleep, sleep_until, timeout_at};

use super::tls::{Handshake, Mode};

/// What an attempt and its stream tell each other.
pub(super) struct Startup {
    deadline: Instant,
    began_tls: AtomicBool,
    is_over: AtomicBool,
}

impl Startup {
    pub(super) fn until(deadline: Instant) -> Startup {
        Startup {
            deadline,
            began_tls: false.into(),
            is_over: false.into(),
        }
    }

    pub(super) fn began_tls(&self) -> bool {
        self.began_tls.load(Relaxed)
    }

    /// Lifts the time limit.
    pub(super) fn finish(&self) {
        self.is_over.store(true, Relaxed);
    }
}

/// Sends an `SSLRequest`, and returns the one byte that answers it. Nothing more is read, so no
/// clear text can pass for part of the encrypted stream.
pub(super) async fn ask_for_tls(socket: &mut impl Io) -> io::Result<u8> {
    const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];
    socket.write_all(&SSL_REQUEST).await?;
    socket.read_u8().await
}

pub(super) trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

#[derive(Clone)]
pub(super) struct Connector {
    handshake: Option<Handshake>,
    startup: Arc<Startup>,
}

impl Connector {
    pub(super) fn new(handshake: Option<Handshake>, startup: Arc<Startup>) -> Connector {
        Connector { handshake, startup }
    }

    async fn negotiate(self, mut socket: Socket) -> io::Result<Stream> {
        let Some(handshake) = self.handshake else {
            return Ok(Stream::new(socket, None, self.startup));
        };
        if !handshake.is_direct {
            match ask_for_tls(&mut socket).await? {
                b'S' => {}
                b'N' if handshake.mode < Mode::Require => {
                    return Ok(Stream::new(socket, None, self.startup));
                }
                b'N' => return Err(io::Error::other("server does not support TLS")),
                _ => {
                    return Err(io::Error::other(
                        "the server is overloaded, or is not PostgreSQL",
                    ));
                }
            }
        }
        self.startup.began_tls.store(true, Relaxed);
        let (encrypted, binding) = handshake.run(socket).await?;
        Ok(Stream::new(encrypted, binding, self.startup))
    }
}

impl MakeTlsConnect<Socket> for Connector {
    type Stream = Stream;
    type TlsConnect = Connector;
    type Error = Infallible;

    fn make_tls_connect(&mut self, _: &str) -> Result<Connector, Infallible> {
        Ok(self.clone())
    }
}

impl TlsConnect<Socket> for Connector {
    type Stream = Stream;
    type Error = io::Error;
    type Future = Pin<Box<dyn Future<Output = io::Result<Stream>> + Send>>;

    fn connect(self, socket: Socket) -> Self::Future {
        Box::pin(async { timeout_at(self.startup.deadline.into(), self.negotiate(socket)).await? })
    }
}

pub(super) struct Stream {
    io: Box<dyn Io>,
    binding: Option<Vec<u8>>,
    limit: Option<(Arc<Startup>, Pin<Box<Sleep>>)>,
}

impl Stream {
    fn new(io: impl Io + 'static, binding: Option<Vec<u8>>, startup: Arc<Startup>) -> Stream {
        let alarm = Box::pin(sleep_until(startup.deadline.into()));
        Stream {
            io: Box::new(io),
            binding,
            limit: Some((startup, alarm)),
        }
    }

    /// Fails once the time is up, and sees to it that a waiting task is woken then.
    fn in_time(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut dyn Io>> {
        self.limit
            .take_if(|(startup, _)| startup.is_over.load(Relaxed));
        if let Some((_, alarm)) = &mut self.limit
            && alarm.as_mut().poll(context).is_ready()
        {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(Pin::new(&mut *self.io))
    }
}

impl TlsStream for Stream {
    fn channel_binding(&self) -> ChannelBinding {
        (self.binding.clone())
            .map_or_else(ChannelBinding::none, ChannelBinding::tls_server_end_point)
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.in_time(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.in_time(context)?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.in_time(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.in_time(context)?.poll_shutdown(context)
    }
}
