//! The thread that accepts connections, within limits, and takes the game's updates.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

use super::{Guard, Shared, router};
use crate::{ConsoleConfig, Error};

const LOOK_FOR_UPDATES: Duration = Duration::from_millis(100);
const LONGEST_HEAD: usize = 16 * 1_024;
const TIME_FOR_HEAD: Duration = Duration::from_secs(10);
/// However a client stalls, its place is free again after these two.
const LIFETIME: Duration = Duration::from_secs(60);
const TIME_TO_FINISH: Duration = Duration::from_secs(30);

pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    /// Dropping the sender ends the thread.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub(crate) fn start(
        config: ConsoleConfig,
        guard: Guard,
        shared: Shared,
    ) -> Result<Server, Error> {
        let listener =
            std::net::TcpListener::bind(config.address).map_err(|source| Error::Listen {
                address: config.address,
                source,
            })?;
        Server::spawn(listener, config, guard, shared).map_err(Error::System)
    }

    fn spawn(
        listener: std::net::TcpListener,
        config: ConsoleConfig,
        guard: Guard,
        shared: Shared,
    ) -> std::io::Result<Server> {
        let address = listener.local_addr()?;
        listener.set_nonblocking(true)?;
        let shared = Arc::new(shared);
        let router = router(Arc::clone(&shared), guard, config.routes);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(1)
            .build()?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        runtime.spawn(accept(listener, router, config.max_connections));
        runtime.spawn(async move {
            loop {
                sleep(LOOK_FOR_UPDATES).await;
                for watched in shared.loops.all() {
                    drop(watched.board());
                    // Requests need not wait for a thousand loops.
                    tokio::task::consume_budget().await;
                }
            }
        });
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new()
            .name("pulsewheel-console".into())
            .spawn(move || {
                _ = runtime.block_on(stopped);
                runtime.shutdown_background();
            })?;
        Ok(Server {
            address,
            running: Some((stop, thread)),
        })
    }
}

/// Waits for the thread, so that the port is free afterwards.
impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, router: Router, max_connections: u16) {
    let places = Arc::new(Semaphore::new(max_connections.into()));
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                if let Ok(place) = Arc::clone(&places).try_acquire_owned() {
                    let connection = serve(stream, peer, router.clone());
                    tokio::spawn(async move { (connection.await, drop(place)) });
                }
            }
            Err(error) => {
                // Most likely the process is out of file descriptors, which takes time to mend.
                tracing::warn!(%error, "the console cannot accept a connection");
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

async fn serve(stream: TcpStream, peer: SocketAddr, router: Router) {
    _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(TIME_FOR_HEAD)
        .max_buf_size(LONGEST_HEAD)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let mut connection = pin!(connection);
    if timeout(LIFETIME, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        _ = timeout(TIME_TO_FINISH, connection).await;
    }
}
