//! `#[derive(Event)]`. Use it as `pulsewheel::Event`, with that crate's `derive` feature.

mod attributes;
mod cases;
mod expand;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// The code that it writes names `::pulsewheel`. If you have that crate under another name, put
/// `extern crate other_name as pulsewheel;` at your crate's root.
#[proc_macro_derive(Event, attributes(event))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    match cases::of(&input) {
        Ok(cases) => expand::impls(&input, &cases),
        Err(error) => expand::failure(&input, error),
    }
    .into()
}
