//! Decides what each variant's kind and durability are, and refuses attributes that do not suit it.
//!
//! A struct is treated as an enum of one variant.

use heck::ToKebabCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Data, DataEnum, DeriveInput, Error, ExprPath, Fields, GenericParam, Ident, Member,
    Result, Type,
};

use crate::attributes::{self, Attributes, Kind};

pub(crate) struct Case<'a> {
    /// `Self` or `Self::Variant`.
    pub(crate) path: TokenStream,
    pub(crate) naming: Naming,
    /// The word for it. With none, it is the field's if that is forwarded, and else the trait's default.
    pub(crate) durability: Option<Ident>,
    /// Its only field, if an attribute uses that.
    pub(crate) field: Option<(Member, &'a Type)>,
    /// `forward` or `job`.
    pub(crate) forwarding: Option<Ident>,
}

pub(crate) enum Naming {
    Fixed(String),
    Function(ExprPath),
    Forwarded,
}

impl Case<'_> {
    pub(crate) fn is_job(&self) -> bool {
        self.forwarding.as_ref().is_some_and(|word| word == "job")
    }

    pub(crate) fn forwarded(&self) -> Option<&(Member, &Type)> {
        self.forwarding.as_ref().and(self.field.as_ref())
    }
}

pub(crate) fn of(input: &DeriveInput) -> Result<Vec<Case<'_>>> {
    for parameter in &input.generics.params {
        let attributes = match parameter {
            GenericParam::Lifetime(it) => &it.attrs,
            GenericParam::Type(it) => &it.attrs,
            GenericParam::Const(it) => &it.attrs,
        };
        forbid(attributes, "a generic parameter")?;
    }
    let on_type = Attributes::read(&input.attrs)?;
    match &input.data {
        Data::Struct(it) => Ok(vec![case(quote!(Self), &input.ident, &it.fields, on_type)?]),
        Data::Enum(it) => variants(it, on_type),
        Data::Union(it) => Err(Error::new_spanned(
            it.union_token,
            "`Event` can be derived for an enum or a struct, not for a union",
        )),
    }
}

fn variants(data: &DataEnum, on_type: Attributes) -> Result<Vec<Case<'_>>> {
    if let Some(word) = on_type.kind.map(|(word, _)| word).or(on_type.forwarding) {
        let message = format!(
            "`{word}` belongs on a variant; an enum takes only `saved`, `reconstructible` or \
             `ephemeral`, as the default for its variants"
        );
        return Err(Error::new(word.span(), message));
    }
    let mut cases = Vec::new();
    let mut errors = Vec::new();
    for variant in &data.variants {
        let name = &variant.ident;
        let read = Attributes::read(&variant.attrs).and_then(|mut own| {
            if own.forwarding.is_none() {
                own.durability = own.durability.or(on_type.durability.clone());
            }
            let case = case(quote!(Self::#name), name, &variant.fields, own)?;
            check_rivals(&case, &cases).map(|()| case)
        });
        match read {
            Ok(case) => cases.push(case),
            Err(error) => errors.push(error),
        }
    }
    let all = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    all.map_or(Ok(cases), Err)
}

fn case<'a>(
    path: TokenStream,
    name: &Ident,
    fields: &'a Fields,
    own: Attributes,
) -> Result<Case<'a>> {
    for field in fields {
        forbid(&field.attrs, "a field")?;
    }
    let only_field = |at: &dyn ToTokens, what: &str, advice: &str| match (
        fields.len(),
        fields.members().zip(fields).next(),
    ) {
        (1, Some((member, field))) => Ok((member, &field.ty)),
        (count, _) => Err(Error::new_spanned(
            at,
            format!("{what} needs exactly one field, and `{name}` has {count}; {advice}"),
        )),
    };
    let mut field = None;
    if let Some(word) = &own.forwarding {
        let wrapped = if word == "job" { "JobRun" } else { "AnEvent" };
        let advice = format!("write it as `{name}({wrapped})`");
        field = Some(only_field(word, &format!("`{word}`"), &advice)?);
    }
    let naming = match own.kind {
        Some((_, Kind::Name(text))) => Naming::Fixed(text.value()),
        Some((_, Kind::Function(function))) => {
            let advice = "put a fixed name in quotes";
            field = Some(only_field(&function, "`kind = function`", advice)?);
            Naming::Function(function)
        }
        None if own.forwarding.is_some() => Naming::Forwarded,
        None => Naming::Fixed(name.unraw().to_string().to_kebab_case()),
    };
    Ok(Case {
        path,
        naming,
        durability: own.durability,
        field,
        forwarding: own.forwarding,
    })
}

/// `From` and `as_job` must each have one variant to choose.
fn check_rivals(case: &Case, earlier: &[Case]) -> Result<()> {
    let Some(word) = &case.forwarding else {
        return Ok(());
    };
    let wrapped = |case: &Case| Some(case.forwarded()?.1.to_token_stream().to_string());
    let message = if case.is_job() && earlier.iter().any(Case::is_job) {
        "only one variant can be the `job`; it carries the runs of every job"
    } else if earlier.iter().any(|other| wrapped(other) == wrapped(case)) {
        "an earlier variant forwards this type, and `From` can make only one; give this one a \
         `kind` and a durability instead"
    } else {
        return Ok(());
    };
    Err(Error::new(word.span(), message))
}

fn forbid(attributes: &[Attribute], place: &str) -> Result<()> {
    attributes::ours(attributes).next().map_or(Ok(()), |ours| {
        let message = format!("`#[event]` belongs on the type or on a variant, not on {place}");
        Err(Error::new_spanned(ours, message))
    })
}
