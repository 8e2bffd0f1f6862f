//! PostgreSQL: keeping a connection, in `dial` and here, and using it, in `transaction`.

mod dial;
mod transaction;

use std::{panic, thread};

use postgres::Client;

use super::Sql;
use crate::Error;
use dial::{Dialer, Session};

pub(super) struct Server {
    dialer: Dialer,
    session: Option<Session>,
}

impl Server {
    /// `url` is what follows the scheme's colon.
    pub(super) fn connect(url: &str) -> Result<Server, Error> {
        let mut server = Server {
            dialer: Dialer::new(url)?,
            session: None,
        };
        server.session()?;
        Ok(server)
    }

    fn session(&mut self) -> Result<&mut Session, Error> {
        if self
            .session
            .as_ref()
            .is_some_and(|it| it.client.is_closed())
        {
            self.hang_up();
        }
        let session = match self.session.take() {
            Some(session) => session,
            None => outside_tokio(|| self.dialer.dial())?,
        };
        Ok(self.session.insert(session))
    }

    pub(super) fn lend(&mut self) -> Result<&mut Client, Error> {
        let session = self.session()?;
        if !session.is_native() {
            outside_tokio(|| session.make_native());
        }
        Ok(&mut session.client)
    }

    pub(super) fn run(
        &mut self,
        work: impl FnOnce(&mut dyn Sql) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let client = &mut self.session()?.client;
        let result = outside_tokio(|| transaction::run(client, work));
        // After a failover, the old primary may well stay up. A new connection can find the new one.
        if result.as_ref().is_err_and(Error::is_read_only) {
            self.hang_up();
        }
        result
    }

    fn hang_up(&mut self) {
        let session = self.session.take();
        outside_tokio(|| drop(session));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.hang_up();
    }
}

/// The driver has a tokio runtime of its own, and panics on a thread that is running another. An
/// async server opens its store in such a thread.
fn outside_tokio<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if tokio::runtime::Handle::try_current().is_err() {
        return work();
    }
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|it| panic::resume_unwind(it))
}
