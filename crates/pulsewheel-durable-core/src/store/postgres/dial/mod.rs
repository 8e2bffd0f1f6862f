//! From a URL to a connection that is ready for use.

mod tls;

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::Error;

/// How long a server may be silent before it counts as gone, unless the URL says otherwise.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Dialer {
    config: Config,
    tls: MakeRustlsConnect,
    pooler: bool,
}

impl Dialer {
    /// `url` is what follows the scheme's colon.
    pub(super) fn new(url: &str) -> Result<Dialer, Error> {
        // The driver ends the password at the first `@`, and would report the rest as a host's name.
        if url.matches('@').count() > 1 {
            return Err(Error::Invalid(
                "the PostgreSQL URL has more than one `@`; write the others as %40".into(),
            ));
        }
        let (server, query) = url.split_once('?').unwrap_or((url, ""));
        let (ours, others): (Vec<_>, Vec<_>) = (query.split('&'))
            .partition(|option| matches!(*option, "pooler=true" | "pooler=false"));
        let pooler = ours.last() == Some(&"pooler=true");
        let (url, tls) = tls::configure(&format!("{server}?{}", others.join("&")))?;
        // The driver's own message can quote part of a password that was not percent-encoded.
        let mut config: Config = format!("postgres:{url}").parse().map_err(|_| {
            Error::Invalid("the PostgreSQL URL is malformed or has an unknown option; it should read postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE".into())
        })?;
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let or_patience = |given: Option<&Duration>| given.copied().unwrap_or(PATIENCE);
        config.connect_timeout(or_patience(config.get_connect_timeout()));
        config.tcp_user_timeout(or_patience(config.get_tcp_user_timeout()));
        config.keepalives_idle(config.get_keepalives_idle().min(PATIENCE));
        config.keepalives_interval(config.get_keepalives_interval().unwrap_or(PATIENCE / 5));
        Ok(Dialer {
            config,
            tls,
            pooler,
        })
    }

    pub(super) fn dial(&self) -> Result<Client, Error> {
        dial(&self.config, &self.tls, self.pooler)
    }
}

/// The driver's timeout covers only the socket, so a server that accepts and says nothing would hold
/// it for ever.
fn dial(config: &Config, tls: &MakeRustlsConnect, pooler: bool) -> Result<Client, Error> {
    let each_host = config.get_connect_timeout().copied().unwrap_or(PATIENCE);
    let patience = each_host.saturating_mul(config.get_hosts().len() as u32 + 1);
    let (config, tls, (done, result)) = (config.clone(), tls.clone(), mpsc::channel());
    thread::Builder::new()
        .name("pulsewheel-dial".into())
        .spawn(move || _ = done.send(start_session(&config, tls, pooler)))
        .map_err(Error::database)?;
    result
        .recv_timeout(patience)
        .map_err(|_| Error::database(format!("the server did not answer within {patience:?}")))?
}

fn start_session(config: &Config, tls: MakeRustlsConnect, pooler: bool) -> Result<Client, Error> {
    let mut client = config.connect(tls)?;
    // A pooler would hand the session, with its settings, to another client.
    if pooler {
        return Ok(client);
    }
    // Commits must be durable, and `SKIP LOCKED` must see the latest rows, whatever the defaults are.
    // Nor may a lock be waited for without end, or be kept for hours for a client that has vanished.
    client.batch_execute(
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
         SELECT set_config('lock_timeout', '10s', false) WHERE current_setting('lock_timeout') = '0';
         SET default_transaction_isolation = 'read committed';
         SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5;
         SET tcp_user_timeout = 20000",
    )?;
    Ok(client)
}
