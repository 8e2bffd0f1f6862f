//! Asking who is there.

use subtle::ConstantTimeEq;

use super::door::Ticket;
use super::{Hangup, Wire};
use crate::store::Standing;
use crate::text::Name;

const TRIES: usize = 5;
const SHORTEST_PASSWORD: usize = 8;

/// Why one try did not work, in words for the client.
type Refusal = &'static str;

pub(super) async fn log_in(wire: &mut impl Wire, ticket: &Ticket) -> Result<Name, Hangup> {
    wire.write("Welcome to pulsewheel.\n", false).await?;
    for _ in 0..TRIES {
        match try_once(wire, ticket).await? {
            Ok(name) => return Ok(name),
            Err(why) => wire.write(&format!("{why}\n"), false).await?,
        }
    }
    Err(Hangup::Attempts)
}

async fn try_once(wire: &mut impl Wire, ticket: &Ticket) -> Result<Result<Name, Refusal>, Hangup> {
    let Ok(name) = ask(wire, "Name: ", false).await?.parse::<Name>() else {
        return Ok(Err("A name is 2 to 16 letters, from A to Z."));
    };
    let accounts = &ticket.door.accounts;
    match accounts.standing(&name).await.map_err(unavailable)? {
        Standing::Known => {
            let password = ask(wire, "Password: ", true).await?;
            ticket.spend_attempt()?;
            let is_right = accounts
                .verify(name.clone(), password)
                .await
                .map_err(unavailable)?;
            return Ok(is_right
                .then_some(name)
                .ok_or("That is the wrong password."));
        }
        Standing::Reserved(code) => {
            let typed = ask(wire, "That name is reserved. Code: ", true).await?;
            ticket.spend_attempt()?;
            if typed.trim().as_bytes().ct_ne(code.as_bytes()).into() {
                return Ok(Err("That is the wrong code."));
            }
        }
        Standing::Free => {}
    }
    register(wire, ticket, name).await
}

async fn register(
    wire: &mut impl Wire,
    ticket: &Ticket,
    name: Name,
) -> Result<Result<Name, Refusal>, Hangup> {
    let password = ask(
        wire,
        &format!("{name} is new here. Choose a password: "),
        true,
    )
    .await?;
    if password.chars().count() < SHORTEST_PASSWORD {
        return Ok(Err("A password is at least 8 characters."));
    }
    if ask(wire, "Repeat the password: ", true).await? != password {
        return Ok(Err("Those were not the same."));
    }
    ticket.spend_attempt()?;
    let is_made = ticket
        .door
        .accounts
        .create(name.clone(), password)
        .await
        .map_err(unavailable)?;
    Ok(is_made
        .then_some(name)
        .ok_or("Someone has just taken that name."))
}

async fn ask(wire: &mut impl Wire, question: &str, secret: bool) -> Result<String, Hangup> {
    wire.write(question, secret).await?;
    wire.read_line().await
}

fn unavailable(error: anyhow::Error) -> Hangup {
    tracing::error!("a login failed: {error:#}");
    Hangup::Unavailable
}
