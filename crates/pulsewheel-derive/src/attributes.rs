//! Reads the `#[event(..)]` attributes of one item. Whether they suit it is for `cases` to say.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, ExprPath, Ident, LitStr, Meta, Result, Token};

const ALLOWED: &str = "`kind = \"name\"`, `kind = function`, `saved`, `reconstructible`, \
                       `ephemeral`, `forward` or `job`";

const KIND_FORMS: &str = "`kind` takes a name, as in `kind = \"mob-ai\"`, or the path of a \
                          function that names the field, as in `kind = Spell::name`";

#[derive(Clone)]
pub(crate) enum Kind {
    Name(LitStr),
    Function(ExprPath),
}

/// Each setting keeps the word that made it, for errors to point at.
#[derive(Default)]
pub(crate) struct Attributes {
    pub(crate) kind: Option<(Ident, Kind)>,
    /// `saved`, `reconstructible` or `ephemeral`.
    pub(crate) durability: Option<Ident>,
    /// `forward` or `job`.
    pub(crate) forwarding: Option<Ident>,
}

pub(crate) fn ours(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|it| it.path().is_ident("event"))
}

impl Attributes {
    pub(crate) fn read(attributes: &[Attribute]) -> Result<Attributes> {
        let mut read = Attributes::default();
        for attribute in ours(attributes) {
            if !matches!(&attribute.meta, Meta::List(list) if !list.tokens.is_empty()) {
                let message = format!("expected `#[event(..)]` with {ALLOWED}");
                return Err(Error::new_spanned(attribute, message));
            }
            attribute.parse_args_with(|input: ParseStream| {
                while !input.is_empty() {
                    read.setting(input)?;
                    input.parse::<Option<Token![,]>>()?;
                }
                Ok(())
            })?;
        }
        Ok(read)
    }

    fn setting(&mut self, input: ParseStream) -> Result<()> {
        let word = Ident::parse_any(input)
            .map_err(|error| Error::new(error.span(), format!("expected {ALLOWED}")))?;
        let (setting, rule) = match word.to_string().as_str() {
            "kind" if self.kind.is_some() => return Err(twice(&word)),
            "kind" => {
                let kind = kind(&word, input)?;
                self.kind = Some((word, kind));
                return Ok(());
            }
            "saved" | "reconstructible" | "ephemeral" => {
                (&mut self.durability, "an event has one durability")
            }
            "forward" | "job" => (&mut self.forwarding, "`job` forwards too, so use it alone"),
            "routine" => {
                return Err(Error::new(
                    word.span(),
                    "a routine's variant takes `forward`",
                ));
            }
            _ => {
                let message = format!("unknown attribute `{word}`; expected {ALLOWED}");
                return Err(Error::new(word.span(), message));
            }
        };
        if !is_at_end(input) {
            let message = format!("`{word}` takes no value; expected `,` or `)` after it");
            return Err(Error::new_spanned(input.parse::<TokenTree>()?, message));
        }
        match setting.replace(word.clone()) {
            None => Ok(()),
            Some(earlier) if earlier == word => Err(twice(&word)),
            Some(earlier) => Err(Error::new(
                word.span(),
                format!("`{word}` cannot go with `{earlier}`: {rule}"),
            )),
        }
    }
}

fn kind(word: &Ident, input: ParseStream) -> Result<Kind> {
    if input.parse::<Option<Token![=]>>()?.is_none() || is_at_end(input) {
        return Err(Error::new(word.span(), KIND_FORMS));
    }
    let start = input.span();
    let kind = if input.peek(LitStr) {
        input.parse().map(Kind::Name)
    } else {
        input.parse().map(Kind::Function)
    };
    match kind {
        Err(_) => Err(Error::new(start, KIND_FORMS)),
        Ok(_) if !is_at_end(input) => Err(input.error(KIND_FORMS)),
        Ok(Kind::Name(name)) if name.value().is_empty() => Err(Error::new(
            start,
            "a kind cannot be empty, since reports show it; leave `kind` out for the default",
        )),
        kind => kind,
    }
}

fn is_at_end(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,])
}

fn twice(word: &Ident) -> Error {
    Error::new(word.span(), format!("`{word}` is given twice; keep one"))
}
