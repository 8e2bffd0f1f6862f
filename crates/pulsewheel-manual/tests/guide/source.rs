//! The reader's `src/main.rs`.

use syn::Item;
use syn::spanned::Spanned;

/// Its items, as the guide wrote them, each with its name if it has one.
#[derive(Default)]
pub(crate) struct Source(Vec<(Option<String>, String)>);

impl Source {
    /// Adds the items of `block`, and returns the names of those that they replace, sorted.
    pub(crate) fn paste(&mut self, block: &str) -> Vec<String> {
        let mut replaced = Vec::new();
        for item in syn::parse_file(block).unwrap().items {
            let name = match &item {
                Item::Enum(it) => Some(it.ident.to_string()),
                Item::Fn(it) => Some(it.sig.ident.to_string()),
                Item::Struct(it) => Some(it.ident.to_string()),
                _ => None,
            };
            let old = self
                .0
                .extract_if(.., |(old, _)| name.is_some() && *old == name);
            replaced.extend(old.filter_map(|(old, _)| old));
            self.0.push((name, block[item.span().byte_range()].into()));
        }
        replaced.sort_unstable();
        replaced
    }

    pub(crate) fn text(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(_, item)| item.as_str())).join("\n\n")
    }
}
