//! Writes the impls. Every path is absolute, since the host may have an `Event` or an `Option` of its own.

use heck::ToUpperCamelCase;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Generics, Ident, Type, parse_quote};

use crate::cases::{Case, Naming};

pub(crate) fn impls(input: &DeriveInput, cases: &[Case]) -> TokenStream {
    let bounded = bounded(&input.generics, cases);
    let mut impls = event(input, &bounded, cases);
    for case in cases {
        impls.extend(from(input, case));
        if case.is_job() {
            impls.extend(job_event(input, &bounded, case));
        }
    }
    impls
}

/// An impl goes with the error, or each use of the type would add an error of its own.
pub(crate) fn failure(input: &DeriveInput, error: Error) -> TokenStream {
    let mut tokens = error.into_compile_error();
    let event = quote!(::pulsewheel::Event);
    tokens.extend(implement(input, &input.generics, event, quote!()));
    tokens
}

fn event(input: &DeriveInput, generics: &Generics, cases: &[Case]) -> TokenStream {
    let patterns = Vec::from_iter(cases.iter().map(pattern));
    let kinds = cases.iter().map(|case| match &case.naming {
        Naming::Fixed(name) => quote!(#name),
        Naming::Function(function) => {
            let field = binding(case);
            quote_spanned!(function.span()=> #function(#field))
        }
        Naming::Forwarded => ask_field(case, "kind"),
    });
    let durabilities = cases.iter().map(|case| match &case.durability {
        Some(word) => {
            let variant = Ident::new(&word.to_string().to_upper_camel_case(), Span::call_site());
            quote!(::pulsewheel::Durability::#variant)
        }
        None if case.forwarding.is_some() => ask_field(case, "durability"),
        None => quote!(::pulsewheel::Durability::Saved),
    });
    let body = quote! {
        #[inline]
        fn kind(&self) -> &::core::primitive::str {
            match *self { #(#patterns => #kinds,)* }
        }

        #[inline]
        fn durability(&self) -> ::pulsewheel::Durability {
            match *self { #(#patterns => #durabilities,)* }
        }
    };
    implement(input, generics, quote!(::pulsewheel::Event), body)
}

fn from(input: &DeriveInput, case: &Case) -> Option<TokenStream> {
    let (member, wrapped) = case.forwarded()?;
    // `From<T>` for every `T` would overlap with each other `From`, ours or the host's.
    let text = wrapped.to_token_stream().to_string();
    if input.generics.type_params().any(|it| it.ident == text) {
        return None;
    }
    let (path, field) = (&case.path, binding(case));
    let body = quote! {
        #[inline]
        fn from(#field: #wrapped) -> Self {
            #path { #member: #field }
        }
    };
    let from = quote!(::core::convert::From<#wrapped>);
    Some(implement(input, &input.generics, from, body))
}

fn job_event(input: &DeriveInput, generics: &Generics, case: &Case) -> TokenStream {
    let (pattern, field) = (pattern(case), binding(case));
    let body = quote! {
        #[inline]
        fn as_job(&self) -> ::core::option::Option<&::pulsewheel::jobs::JobRun> {
            match *self {
                #pattern => ::core::option::Option::Some(#field),
                _ => ::core::option::Option::None,
            }
        }
    };
    implement(input, generics, quote!(::pulsewheel::jobs::JobEvent), body)
}

fn implement(
    input: &DeriveInput,
    generics: &Generics,
    name: TokenStream,
    body: TokenStream,
) -> TokenStream {
    let host = &input.ident;
    let (parameters, arguments, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        #[allow(deprecated)]
        impl #parameters #name for #host #arguments #bounds { #body }
    }
}

fn pattern(case: &Case) -> TokenStream {
    let (path, field) = (&case.path, binding(case));
    match &case.field {
        Some((member, _)) => quote!(#path { #member: ref #field }),
        None => quote!(#path { .. }),
    }
}

/// It is placed at the field's type, so that the compiler points there if that type is wrong.
fn binding(case: &Case) -> Ident {
    let place = (case.field.as_ref()).map_or_else(Span::call_site, |(_, ty)| ty.span());
    Ident::new("__field", Span::mixed_site().located_at(place))
}

fn ask_field(case: &Case, method: &str) -> TokenStream {
    let (method, field) = (Ident::new(method, Span::call_site()), binding(case));
    quote!(::pulsewheel::Event::#method(#field))
}

/// Only a forwarded type that is generic needs a bound. A parameter may be a world, and no event.
fn bounded(generics: &Generics, cases: &[Case]) -> Generics {
    let mut bounded = generics.clone();
    for (_, wrapped) in cases.iter().filter_map(Case::forwarded) {
        if is_generic(wrapped, generics) {
            let bound = parse_quote!(#wrapped: ::pulsewheel::Event);
            bounded.make_where_clause().predicates.push(bound);
        }
    }
    bounded
}

fn is_generic(ty: &Type, generics: &Generics) -> bool {
    fn mentions(tokens: TokenStream, name: &Ident) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(word) => word == *name,
            TokenTree::Group(group) => mentions(group.stream(), name),
            _ => false,
        })
    }
    let types = generics.type_params().map(|it| &it.ident);
    let constants = generics.const_params().map(|it| &it.ident);
    let lifetimes = generics.lifetimes().map(|it| &it.lifetime.ident);
    let mut names = types.chain(constants).chain(lifetimes);
    names.any(|name| mentions(ty.to_token_stream(), name))
}
