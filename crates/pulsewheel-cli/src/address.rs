//! Addresses to listen on, as people type them.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

/// Reads `127.0.0.1:7878`, `localhost:7878` or `[::1]:7878`. A port alone is on loopback.
pub(crate) fn parse(typed: &str) -> Result<SocketAddr, String> {
    let typed = typed.trim();
    if let Ok(port) = typed.trim_start_matches(':').parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let advice = "write HOST:PORT, such as 127.0.0.1:7878";
    let found = typed
        .to_socket_addrs()
        .map_err(|error| format!("{error}; {advice}"))?;
    found
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| advice.into())
}
