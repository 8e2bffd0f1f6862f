//! `docs/bevy.md` quotes an example, which is built and run with the others.

const PAGE: &str = include_str!("../../../docs/bevy.md");
const EXAMPLE: &str = include_str!("../../bevy_pulsewheel/examples/fight.rs");

#[test]
fn all_the_code_on_the_page_is_the_examples() {
    let blocks = PAGE.split("```rust\n").skip(1);
    let blocks = blocks.map(|it| it.split_once("```").unwrap().0);
    let items = Vec::from_iter(blocks.flat_map(|block| block.split_inclusive("\n}\n")));
    assert!(!items.is_empty());
    for item in items {
        assert!(EXAMPLE.contains(item.trim()), "{item}");
    }
}
