//! PostgreSQL: keeping a connection, in `dial` and here, and using it, in `transaction`.

mod dial;
mod transaction;

use std::{panic, thread};

use postgres::Client;

use super::Sql;
use crate::Error;
use dial::Dialer;

pub(super) struct Server {
    dialer: Dialer,
    client: Option<Client>,
}

impl Server {
    /// `url` is what follows the scheme's colon.
    pub(super) fn connect(url: &str) -> Result<Server, Error> {
        let mut server = Server {
            dialer: Dialer::new(url)?,
            client: None,
        };
        server.client()?;
        Ok(server)
    }

    pub(super) fn client(&mut self) -> Result<&mut Client, Error> {
        if self.client.as_ref().is_some_and(Client::is_closed) {
            self.hang_up();
        }
        let client = match self.client.take() {
            Some(client) => client,
            None => outside_tokio(|| self.dialer.dial())?,
        };
        Ok(self.client.insert(client))
    }

    pub(super) fn run(
        &mut self,
        work: impl FnOnce(&mut dyn Sql) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let client = self.client()?;
        let result = outside_tokio(|| transaction::run(client, work));
        // After a failover, the old primary may well stay up. A new connection can find the new one.
        if result.as_ref().is_err_and(Error::is_read_only) {
            self.hang_up();
        }
        result
    }

    fn hang_up(&mut self) {
        let client = self.client.take();
        outside_tokio(|| drop(client));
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
