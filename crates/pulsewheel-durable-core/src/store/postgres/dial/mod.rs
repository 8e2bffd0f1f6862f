//! From a URL to a connection that is ready for use.

mod driver;
mod failure;
mod files;
mod hosts;
mod native;
mod options;
mod passfile;
mod session;
mod stream;
mod target;
mod tcp;
mod tls;
#[cfg(unix)]
mod unix;
mod url;

use std::time::Duration;

use postgres::Config;

use crate::Error;
use failure::Failures;
use hosts::{Address, Host};
use options::Options;
use passfile::Passfile;
use session::Preparation;
pub(super) use session::Session;
use target::Target;
use tls::Tls;

/// How long a server may be silent before it counts as gone, unless the URL says otherwise.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Dialer {
    hosts: Vec<Host>,
    shuffles: bool,
    target: Option<Target>,
    /// For the whole start-up, at each address.
    patience: Duration,
    pooler: bool,
    /// It has no host yet.
    config: Config,
    passfile: Passfile,
    tls: Tls,
}

impl Dialer {
    /// `url` is what follows the scheme's colon.
    pub(super) fn new(url: &str) -> Result<Dialer, Error> {
        let options = Options::new(url)?;
        options.warn_of_ignored_variables();
        let orders = [("disable", false), ("random", true)];
        let answers = [("true", true), ("false", false)];
        let seconds = options.positive("connect_timeout")?;
        Ok(Dialer {
            hosts: hosts::list(&options)?,
            shuffles: options.choice("load_balance_hosts", &orders)? == Some(true),
            target: options.choice("target_session_attrs", &Target::NAMES)?,
            patience: seconds.map_or(PATIENCE, |seconds| Duration::from_secs(seconds.into())),
            pooler: options.choice("pooler", &answers)? == Some(true),
            config: driver::config(&options)?,
            passfile: Passfile::new(&options),
            tls: Tls::new(&options)?,
        })
    }

    pub(super) fn dial(&self) -> Result<Session, Error> {
        let (mut failures, mut second_best) = (Failures::default(), None);
        for host in self.in_order(self.hosts.iter().collect()) {
            let addresses = host.addresses().unwrap_or_else(|error| {
                failures.add(host.to_string(), error);
                Vec::new()
            });
            let has_choice = self.hosts.len() > 1 || addresses.len() > 1;
            let usual = if has_choice {
                Target::PreferReadWrite
            } else {
                Target::Any
            };
            let target = self.target.unwrap_or(usual);
            for address in self.in_order(addresses) {
                match self.start(host, &address, target) {
                    Ok(session @ Session { misfit: None, .. }) => return Ok(session),
                    Ok(session) if target.is_preference() => _ = second_best.get_or_insert(session),
                    Ok(Session {
                        misfit: Some(why), ..
                    }) => {
                        failures.add(host.at(&address), Error::database(why));
                    }
                    // Our own files are at fault, whichever the host.
                    Err(error @ Error::Invalid(_)) => return Err(error),
                    Err(error) => failures.add(host.at(&address), error),
                }
            }
        }
        second_best.ok_or_else(|| failures.into_error())
    }

    fn in_order<T>(&self, mut items: Vec<T>) -> Vec<T> {
        if self.shuffles {
            fastrand::shuffle(&mut items);
        }
        items
    }

    fn start(&self, host: &Host, address: &Address, target: Target) -> Result<Session, Error> {
        let mut config = self.config.clone();
        config.port(host.port);
        if config.get_password().is_none()
            && let Some(password) = self.passfile.password(host, &config)
        {
            config.password(password);
        }
        let preparation = Preparation {
            pooler: self.pooler,
            target,
        };
        match address {
            Address::Ip(ip) => {
                let handshake = self.tls.handshake(&host.name(), *ip)?;
                config.host(&ip.to_string());
                tcp::start(config, handshake, preparation, self.patience)
            }
            #[cfg(unix)]
            Address::Folder(folder) => {
                config.host_path(folder);
                let socket = folder.join(format!(".s.PGSQL.{}", host.port));
                unix::start(config, &socket, preparation, self.patience)
            }
        }
    }
}
