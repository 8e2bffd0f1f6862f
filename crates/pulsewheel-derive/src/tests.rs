//! What a wrong attribute is told, and where. The right ones are tested in `pulsewheel`, which can run them.

use crate::cases;

/// The text that each error points at stands between `«` and `»`.
#[track_caller]
fn refuses(marked: &str, advice: &str) {
    let input = syn::parse_str(&marked.replace(['«', '»'], "")).unwrap();
    let Err(errors) = cases::of(&input) else {
        panic!("it was accepted")
    };
    let mut pointed = marked.replace(['«', '»'], "");
    for error in Vec::from_iter(errors).iter().rev() {
        assert!(error.to_string().contains(advice), "{error}");
        let range = error.span().byte_range();
        pointed.insert(range.end, '»');
        pointed.insert(range.start, '«');
    }
    assert_eq!(pointed, marked);
}

#[test]
fn an_unknown_word_is_told_all_that_are_allowed() {
    let all = "`kind = \"name\"`, `kind = function`, `saved`, `reconstructible`, `ephemeral`, `forward` or `job`";
    refuses("enum A { #[event(«ephemral»)] B }", all);
    refuses("enum A { #[event(«Saved»)] B }", all);
    refuses("enum A { #[event(saved, «name» = \"b\")] B }", all);
    refuses("#[event(«durability» = saved)] enum A { B }", all);
    refuses("#[event(«crate» = other)] struct A;", all);
    refuses("enum A { #[event(«\"b\"»)] B }", all);
    refuses("enum A { #[event(saved,«,»)] B }", all);
    refuses("enum A { «#[event]» B }", all);
    refuses("enum A { «#[event()]» B }", all);
    refuses("enum A { «#[event = \"b\"]» B }", all);
}

#[test]
fn the_likely_guess_for_a_routine_is_told_the_word() {
    refuses("enum A { #[event(«routine»)] B(C) }", "takes `forward`");
}

#[test]
fn a_kind_is_a_name_or_a_function() {
    let forms = "`kind` takes a name";
    refuses("enum A { #[event(«kind»)] B }", forms);
    refuses("enum A { #[event(«kind» =)] B }", forms);
    refuses("enum A { #[event(«kind»(\"b\"))] B }", forms);
    refuses("enum A { #[event(kind = «7»)] B }", forms);
    refuses("enum A { #[event(kind = «|»c| c.name())] B(C) }", forms);
    refuses("enum A { #[event(kind = c«.»name())] B(C) }", forms);
    refuses("enum A { #[event(kind = \"b\" «saved»)] B }", forms);
    refuses("enum A { #[event(kind = «\"\"»)] B }", "cannot be empty");
    refuses("enum A { #[event(kind = «growl»)] B }", "in quotes");
    refuses("enum A { #[event(kind = «C::name»)] B(C, C) }", "`B` has 2");
}

#[test]
fn the_other_words_take_no_value() {
    refuses("enum A { #[event(saved «=» false)] B }", "takes no value");
    refuses(
        "enum A { #[event(forward«(kind)»)] B(C) }",
        "takes no value",
    );
    refuses("enum A { #[event(job «saved»)] B(C) }", "expected `,`");
}

#[test]
fn nothing_may_be_said_twice() {
    refuses("enum A { #[event(saved, «saved»)] B }", "given twice");
    refuses("enum A { #[event(job)] #[event(«job»)] B(C) }", "twice");
    refuses("#[event(kind = \"a\", «kind» = f)] struct A(B);", "twice");
}

#[test]
fn words_may_not_contradict() {
    let rule = "`ephemeral` cannot go with `saved`: an event has one durability";
    refuses("enum A { #[event(saved, «ephemeral»)] B }", rule);
    refuses("#[event(saved)] #[event(«ephemeral»)] enum A {}", rule);
    refuses("enum A { #[event(forward, «job»)] B(C) }", "use it alone");
}

#[test]
fn a_misplaced_word_is_told_its_place() {
    refuses("#[event(«kind» = \"a\")] enum A {}", "belongs on a variant");
    refuses("#[event(«forward»)] enum A {}", "belongs on a variant");
    refuses("#[event(saved, «job»)] enum A {}", "belongs on a variant");
    refuses("enum A { B(«#[event(forward)]» C) }", "not on a field");
    refuses("struct A { «#[event(saved)]» b: C }", "not on a field");
    refuses("struct A<«#[event(job)]» T>(T);", "generic parameter");
    refuses("«union» A { b: u8 }", "an enum or a struct");
}

#[test]
fn forwarding_needs_exactly_one_field() {
    refuses("enum A { #[event(«forward»)] B }", "`B` has 0");
    refuses("enum A { #[event(«forward»)] B(C, D) }", "`B` has 2");
    refuses("enum A { #[event(«job»)] B {} }", "as `B(JobRun)`");
    refuses("#[event(«forward»)] struct A;", "`A` has 0");
}

#[test]
fn two_variants_cannot_be_made_from_one_type() {
    refuses(
        "enum A { #[event(job)] B(JobRun), #[event(«job»)] C(jobs::JobRun) }",
        "only one variant can be the `job`",
    );
    refuses(
        "enum A { #[event(forward)] B(Delivery), #[event(«forward»)] C(Delivery) }",
        "give this one a `kind` and a durability",
    );
}

#[test]
fn each_wrong_variant_is_reported() {
    refuses(
        "enum A { #[event(«b»)] B, C, #[event(«d»)] D }",
        "unknown attribute",
    );
}
