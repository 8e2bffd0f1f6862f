//! Asking who is there. A secret that is refused is asked for again, since the player will retype it,
//! and at the question for a name it would be shown.

use subtle::ConstantTimeEq;

use super::door::Ticket;
use super::wire::{Answer, Hangup, Line, Wire};
use crate::store::{Accounts, Standing};
use crate::text::Name;

const TRIES: usize = 5;
const SHORTEST_PASSWORD: usize = 8;

pub(super) async fn log_in(wire: &mut impl Wire, ticket: &Ticket) -> Result<Name, Hangup> {
    wire.expect(Answer::Name);
    wire.write("Welcome to pulsewheel.\n").await?;
    let mut login = Login {
        wire,
        ticket,
        accounts: &ticket.door.accounts,
        refusals: 0,
        is_retry: false,
    };
    let mut given = None;
    loop {
        match login.try_name(given).await {
            Ok(name) => return Ok(name),
            Err(Break::StartOver(name)) => given = name,
            Err(Break::Hangup(why)) => return Err(why),
        }
    }
}

/// Why the questions about one name end early.
enum Break {
    /// With the next name, if the client has given it already.
    StartOver(Option<Name>),
    Hangup(Hangup),
}

impl From<Hangup> for Break {
    fn from(why: Hangup) -> Break {
        Break::Hangup(why)
    }
}

impl From<anyhow::Error> for Break {
    fn from(error: anyhow::Error) -> Break {
        tracing::error!("a login failed: {error:#}");
        Hangup::Unavailable.into()
    }
}

struct Login<'a, W> {
    wire: &'a mut W,
    ticket: &'a Ticket,
    accounts: &'a Accounts,
    refusals: usize,
    /// Whether the last answer was a secret, and was refused.
    is_retry: bool,
}

impl<W: Wire> Login<'_, W> {
    async fn try_name(&mut self, given: Option<Name>) -> Result<Name, Break> {
        let name = match given {
            Some(name) => name,
            None => self.ask_name().await?,
        };
        match self.accounts.standing(&name).await? {
            Standing::Known => {
                let password = self.check_password(&name).await?;
                if password.is_garbled {
                    self.replace_password(&name, password.text).await?;
                }
            }
            Standing::Reserved(code) => {
                self.check_code(&name, code).await?;
                self.register(&name).await?;
            }
            Standing::Free => self.register(&name).await?,
        }
        Ok(name)
    }

    async fn ask_name(&mut self) -> Result<Name, Break> {
        loop {
            let line = self.ask("Name: ", Answer::Name).await?;
            let why = match line.text.parse() {
                // As a new name, a password would be shown to everyone.
                Ok(name) if line.was_hidden && self.is_free(&name).await? => {
                    "That was typed ahead of the question. Please give your name again."
                }
                Ok(name) => return Ok(name),
                Err(_) => "A name is 2 to 16 letters, from A to Z.",
            };
            self.refuse(why).await?;
        }
    }

    async fn is_free(&mut self, name: &Name) -> anyhow::Result<bool> {
        Ok(matches!(
            self.accounts.standing(name).await?,
            Standing::Free
        ))
    }

    async fn check_password(&mut self, name: &Name) -> Result<Line, Break> {
        loop {
            let is_retry = self.is_retry;
            let password = self.ask_secret(name, "Password: ").await?;
            self.ticket.spend_attempt()?;
            let typed = password.text.clone();
            if self.accounts.verify(name.clone(), typed).await? {
                return Ok(password);
            }
            // A bot may go on to another account. Any other word could be a mistyped password.
            if is_retry
                && let Ok(other) = password.text.parse()
                && let Standing::Known = self.accounts.standing(&other).await?
            {
                return Err(Break::StartOver(Some(other)));
            }
            self.refuse_secret("That is the wrong password.").await?;
        }
    }

    async fn check_code(&mut self, name: &Name, code: &str) -> Result<(), Break> {
        loop {
            let question = "That name is reserved. Code: ";
            let typed = self.ask_secret(name, question).await?.text;
            self.ticket.spend_attempt()?;
            if typed.trim().as_bytes().ct_eq(code.as_bytes()).into() {
                return Ok(());
            }
            self.refuse_secret("That is the wrong code.").await?;
        }
    }

    async fn register(&mut self, name: &Name) -> Result<(), Break> {
        // After a refusal, the name may be a password that was typed ahead.
        let question = match self.refusals {
            0 => format!("{name} is new here. Choose a password: "),
            _ => "That name is new here. Choose a password: ".into(),
        };
        let password = self.choose_password(name, &question).await?;
        if !self.accounts.create(name.clone(), password).await? {
            self.refuse("Someone has just taken that name.").await?;
            return Err(Break::StartOver(None));
        }
        Ok(())
    }

    /// Earlier releases took garbled passwords. Their hashes do not tell, so it shows only at a login.
    async fn replace_password(&mut self, name: &Name, old: String) -> Result<(), Break> {
        let why = "Your password is not UTF-8, so others would match it too. It must be changed.\n";
        self.wire.write(why).await?;
        let new = self.choose_password(name, "Choose a password: ").await?;
        if !self.accounts.change(name.clone(), old, new).await? {
            self.refuse_secret("Someone has just changed the password.")
                .await?;
            return Err(Break::StartOver(Some(name.clone())));
        }
        Ok(())
    }

    async fn choose_password(&mut self, name: &Name, question: &str) -> Result<String, Break> {
        loop {
            let password = self.ask_secret(name, question).await?;
            let why = if password.is_garbled {
                "A password must be UTF-8. Set your client to UTF-8, or keep to ASCII."
            } else if password.text.chars().count() < SHORTEST_PASSWORD {
                "A password is at least 8 characters."
            } else if self.ask_secret(name, "Repeat the password: ").await?.text != password.text {
                "Those were not the same."
            } else {
                self.ticket.spend_attempt()?;
                return Ok(password.text);
            };
            self.refuse_secret(why).await?;
        }
    }

    /// After a refusal an empty line starts over. So does the name, which is what a bot sends next.
    async fn ask_secret(&mut self, name: &Name, question: &str) -> Result<Line, Break> {
        let line = self.ask(question, Answer::Secret).await?;
        if std::mem::take(&mut self.is_retry) {
            let given = line.text.parse().ok().filter(|given| given == name);
            if given.is_some() || line.text.is_empty() {
                return Err(Break::StartOver(given));
            }
        }
        Ok(line)
    }

    async fn ask(&mut self, question: &str, answer: Answer) -> Result<Line, Hangup> {
        self.wire.expect(answer);
        self.wire.write(question).await?;
        self.wire.read_line().await
    }

    async fn refuse_secret(&mut self, why: &str) -> Result<(), Hangup> {
        self.refuse(why).await?;
        self.is_retry = true;
        let hint = "Try again, or press Enter to start over.\n";
        self.wire.write(hint).await
    }

    async fn refuse(&mut self, why: &str) -> Result<(), Hangup> {
        self.wire.write(&format!("{why}\n")).await?;
        self.refusals += 1;
        if self.refusals == TRIES {
            return Err(Hangup::Attempts);
        }
        Ok(())
    }
}
