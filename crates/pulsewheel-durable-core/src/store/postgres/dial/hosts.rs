//! The servers that a URL lists, and their addresses.

use std::fmt;
use std::net::{IpAddr, ToSocketAddrs};

use super::options::{Options, Setting};
use super::{files, url};
use crate::Error;

pub(super) struct Host {
    /// Empty if there is only an address.
    name: String,
    pub(super) port: u16,
    /// Without it, the name is looked up.
    address: Option<Address>,
}

#[derive(Clone)]
pub(super) enum Address {
    Ip(IpAddr),
    /// Where a Unix socket is.
    #[cfg(unix)]
    Folder(std::path::PathBuf),
}

/// `host=` adds to the hosts before the path, where libpq would replace them: released URLs rely on it.
pub(super) fn list(options: &Options) -> Result<Vec<Host>, Error> {
    let mut names: Vec<&[u8]> = options.hosts.iter().map(|(name, _)| &name[..]).collect();
    for setting in options.all("host") {
        if setting.value.starts_with(b"/") && files::path(&setting.value).is_dir() {
            names.push(&setting.value); // Its commas are part of its name.
        } else {
            names.extend(items(setting));
        }
    }
    let mut ips = ips(options)?;
    if names.is_empty() {
        names.resize(ips.len(), b"");
    } else if ips.is_empty() {
        ips.resize(names.len(), None);
    } else if ips.len() != names.len() {
        return Err(mismatch(names.len(), ips.len(), "hostaddr"));
    }
    let ports = ports(options, names.len())?;

    let mut hosts = Vec::new();
    for ((name, ip), port) in names.into_iter().zip(ips).zip(ports) {
        let address = match ip {
            Some(ip) => Some(Address::Ip(ip)),
            None if name.is_empty() => continue,
            #[cfg(unix)]
            None if name.starts_with(b"/") => {
                if let Some(setting) = options.get("requirepeer") {
                    return Err(setting.invalid("is not supported"));
                }
                Some(Address::Folder(files::path(name)))
            }
            None => None,
        };
        let name = String::from_utf8_lossy(name).into();
        hosts.push(Host {
            name,
            port,
            address,
        });
    }
    if hosts.is_empty() {
        return Err(Error::Invalid(
            "the PostgreSQL URL names no host, and PGHOST is not read; for a Unix socket, add ?host=FOLDER".into(),
        ));
    }
    Ok(hosts)
}

fn items(setting: &Setting) -> impl Iterator<Item = &[u8]> {
    setting.value.split(|&byte| byte == b',')
}

fn ips(options: &Options) -> Result<Vec<Option<IpAddr>>, Error> {
    let settings = options
        .all("hostaddr")
        .filter(|setting| !setting.value.is_empty());
    (settings.flat_map(items))
        .map(|text| {
            (!text.is_empty())
                .then(|| String::from_utf8_lossy(text).parse())
                .transpose()
        })
        .collect::<Result<_, _>>()
        .map_err(|_| Error::Invalid("hostaddr must hold IP addresses".into()))
}

/// One for each host.
fn ports(options: &Options, hosts: usize) -> Result<Vec<u16>, Error> {
    let in_query = options.all("port").flat_map(items).map(url::port);
    let in_query = in_query.collect::<Result<Vec<_>, _>>()?;
    let before_path = options.hosts.iter().map(|&(_, port)| port);
    let all: Vec<_> = before_path.chain(in_query.iter().copied()).collect();
    match (&all[..], &in_query[..]) {
        ([], _) => Ok(vec![url::DEFAULT_PORT; hosts]),
        _ if all.len() == hosts => Ok(all),
        ([port], _) | (_, [port]) => Ok(vec![*port; hosts]),
        _ if in_query.len() == hosts => Ok(in_query),
        (_, []) => Err(mismatch(hosts, all.len(), "port")),
        _ => Err(mismatch(hosts, in_query.len(), "port")),
    }
}

fn mismatch(hosts: usize, values: usize, option: &str) -> Error {
    Error::Invalid(format!(
        "the PostgreSQL URL needs a {option} for each host, but has {values} for {hosts}"
    ))
}

impl Host {
    /// What its certificate and its line in a password file should say.
    pub(super) fn name(&self) -> String {
        match self.address {
            Some(Address::Ip(ip)) if self.name.is_empty() => ip.to_string(),
            _ => self.name.clone(),
        }
    }

    /// The system's resolver has time limits of its own.
    pub(super) fn addresses(&self) -> Result<Vec<Address>, Error> {
        if let Some(address) = &self.address {
            return Ok(vec![address.clone()]);
        }
        let found = (&*self.name, self.port)
            .to_socket_addrs()
            .map_err(Error::database)?;
        let mut ips: Vec<_> = found.map(|address| address.ip()).collect();
        ips.dedup();
        Ok(ips.into_iter().map(Address::Ip).collect())
    }

    /// For messages.
    pub(super) fn at(&self, address: &Address) -> String {
        match address {
            Address::Ip(ip) if ip.to_string() != self.name() => format!("{self} ({ip})"),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} port {}", self.name().escape_debug(), self.port)
    }
}
