//! PostgreSQL.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use postgres::types::{ToSql, Type};
use postgres::{Client, Config, GenericClient, Transaction};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{EachRow, Work};
use super::{Atomic, Connection, Dialect, Row, Sql, Value, tls};
use crate::Error;
use crate::time::Micros;

/// How long a server may be silent before it counts as gone, unless the URL says otherwise.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Server {
    config: Config,
    tls: MakeRustlsConnect,
    client: Client,
}

impl Server {
    /// `url` is what follows the scheme's colon.
    pub(super) fn connect(url: &str) -> Result<Server, Error> {
        // The driver ends the password at the first `@`, and would report the rest as a host's name.
        if url.matches('@').count() > 1 {
            return Err(Error::Invalid(
                "the PostgreSQL URL has more than one `@`; write the others as %40".into(),
            ));
        }
        let (url, tls) = tls::configure(url)?;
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
        let client = dial(&config, &tls)?;
        Ok(Server {
            config,
            tls,
            client,
        })
    }

    pub(super) fn client(&mut self) -> Result<&mut Client, Error> {
        if self.client.is_closed() {
            self.client = dial(&self.config, &self.tls)?;
        }
        Ok(&mut self.client)
    }
}

/// The driver's timeout covers only the socket, so a server that accepts and says nothing would hold
/// it for ever.
fn dial(config: &Config, tls: &MakeRustlsConnect) -> Result<Client, Error> {
    let each_host = config.get_connect_timeout().copied().unwrap_or(PATIENCE);
    let patience = each_host.saturating_mul(config.get_hosts().len() as u32 + 1);
    let (config, tls, (done, result)) = (config.clone(), tls.clone(), mpsc::channel());
    thread::Builder::new()
        .name("pulsewheel-dial".into())
        .spawn(move || _ = done.send(start_session(&config, tls)))
        .map_err(Error::database)?;
    result
        .recv_timeout(patience)
        .map_err(|_| Error::database(format!("the server did not answer within {patience:?}")))?
}

fn start_session(config: &Config, tls: MakeRustlsConnect) -> Result<Client, Error> {
    let mut client = config.connect(tls)?;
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

/// Inside a transaction, this makes a savepoint.
pub(super) fn run(client: &mut impl GenericClient, work: Work<'_>) -> Result<(), Error> {
    let mut session = Session(client.transaction()?);
    work(&mut session)?;
    Ok(session.0.commit()?)
}

impl Connection for Transaction<'_> {}

impl Atomic for Transaction<'_> {
    fn run(&mut self, _writes: bool, work: Work<'_>) -> Result<(), Error> {
        run(self, work)
    }
}

struct Session<'a>(Transaction<'a>);

impl Session<'_> {
    fn number(&mut self, statement: &str) -> Result<i64, Error> {
        Ok(self.0.query_typed_one(statement, &[])?.try_get(0)?)
    }
}

impl Sql for Session<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn script(&mut self, statements: &str) -> Result<(), Error> {
        Ok(self.0.batch_execute(statements)?)
    }

    fn query(
        &mut self,
        statement: &str,
        parameters: &[Value<'_>],
        each: EachRow<'_>,
    ) -> Result<(), Error> {
        let typed = parameters
            .iter()
            .map(|value| -> (&(dyn ToSql + Sync), Type) {
                match value {
                    Value::Integer(integer) => (integer, Type::INT8),
                    Value::Text(text) => (text, Type::TEXT),
                    Value::Bytes(bytes) => (bytes, Type::BYTEA),
                }
            });
        // With types given, a statement is one round trip and leaves nothing prepared on the server.
        self.0
            .query_typed(statement, &typed.collect::<Vec<_>>())?
            .iter()
            .try_for_each(|row| each(row))
    }

    fn now(&mut self) -> Result<Micros, Error> {
        self.number("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint")
    }

    fn next_token(&mut self) -> Result<i64, Error> {
        self.number("SELECT nextval('pulsewheel_tokens')")
    }
}

impl Row for postgres::Row {
    fn integer(&self, column: usize) -> Result<Option<i64>, Error> {
        Ok(self.try_get(column)?)
    }

    fn text(&self, column: usize) -> Result<Option<String>, Error> {
        Ok(self.try_get(column)?)
    }

    fn bytes(&self, column: usize) -> Result<Vec<u8>, Error> {
        Ok(self.try_get(column)?)
    }
}
