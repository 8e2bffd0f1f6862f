//! The telnet port, and the thread that serves it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::{Buf, BytesMut};
use socket2::SockRef;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::door::Throttle;
use super::telnet_parser::Telnet;
use super::wire::{Answer, Hangup, Line, Wire};
use super::{Door, session};

/// Left to itself, the system would hold megabytes for a client that does not read.
const SEND_BUFFER: usize = 64 * 1_024;
const READ_AT_ONCE: usize = 2_048;
const MOST_DISCARDED: u64 = 64 * 1_024;

/// Returns the address, with its port if that was left to the system.
pub(crate) fn listen(address: SocketAddr, door: &Arc<Door>) -> Result<SocketAddr> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let listener = runtime
        .block_on(TcpListener::bind(address))
        .with_context(|| format!("telnet cannot listen on {address}"))?;
    let (address, door) = (listener.local_addr()?, Arc::clone(door));
    std::thread::Builder::new()
        .name("telnet".into())
        .spawn(move || runtime.block_on(accept(listener, door)))?;
    Ok(address)
}

async fn accept(listener: TcpListener, door: Arc<Door>) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                tokio::spawn(session::run(TelnetWire::new(stream), door.admit(peer.ip())));
            }
            Err(error) => {
                tracing::warn!(%error, "telnet cannot accept a connection");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

struct TelnetWire {
    stream: TcpStream,
    telnet: Telnet,
    incoming: BytesMut,
    throttle: Throttle,
}

impl TelnetWire {
    fn new(stream: TcpStream) -> TelnetWire {
        _ = stream.set_nodelay(true);
        // Or a Synch would lose its last byte, and take the next one of the line in its place.
        _ = SockRef::from(&stream).set_out_of_band_inline(true);
        _ = SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER);
        TelnetWire {
            stream,
            telnet: Telnet::new(),
            incoming: BytesMut::new(),
            throttle: Throttle::new(),
        }
    }

    async fn flush(&mut self) -> Result<(), Hangup> {
        self.stream
            .write_all_buf(&mut self.telnet.outgoing)
            .await
            .map_err(|_| Hangup::Closed)
    }
}

impl Wire for TelnetWire {
    async fn read_line(&mut self) -> Result<Line, Hangup> {
        loop {
            while let Ok(byte) = self.incoming.try_get_u8() {
                if let Some(line) = self.telnet.receive(byte)? {
                    return Ok(line);
                }
            }
            self.flush().await?;
            self.incoming.reserve(READ_AT_ONCE);
            match self.stream.read_buf(&mut self.incoming).await {
                Ok(0) | Err(_) => return Err(Hangup::Closed),
                Ok(bytes) => self.throttle.count(bytes)?,
            }
        }
    }

    fn expect(&mut self, answer: Answer) {
        self.telnet.expect(answer);
    }

    async fn write(&mut self, text: &str) -> Result<(), Hangup> {
        self.telnet.send(text);
        self.flush().await
    }

    async fn close(&mut self, _: Option<Hangup>) {
        _ = self.stream.shutdown().await;
    }

    async fn linger(self) {
        _ = tokio::io::copy(
            &mut self.stream.take(MOST_DISCARDED),
            &mut tokio::io::sink(),
        )
        .await;
    }
}
