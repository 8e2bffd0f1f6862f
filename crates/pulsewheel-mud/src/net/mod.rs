//! Connections, from their first byte until they are a `Link` for the game. None of this runs on
//! the game thread.

mod door;
mod login;
mod page;
mod session;
mod telnet;
mod telnet_parser;
mod websocket;
mod wire;

pub(crate) use door::Door;
pub(crate) use telnet::listen;
pub(crate) use websocket::routes;
