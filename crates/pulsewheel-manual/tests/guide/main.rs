//! Follows `docs/guide.md` as a reader does, from `cargo new`, with nothing that the page does not
//! show. Its `sh` blocks are run, its `rust` blocks are typed in, and its `text` blocks are the output
//! of the `cargo run` before them.

mod project;
mod source;

use project::Project;
use source::Source;

const GUIDE: &str = include_str!("../../../../docs/guide.md");

#[test]
fn each_step_builds_without_warnings_and_prints_what_the_guide_says() {
    let (mut project, mut source) = (Project::new(), Source::default());
    let (mut is_run_due, mut runs) = (false, 0);
    let pieces = Vec::from_iter(GUIDE.split("```"));
    for pair in pieces.chunks_exact(2) {
        let (prose, (language, block)) = (pair[0], pair[1].split_once('\n').unwrap());
        assert_eq!(is_run_due, language == "text", "at:\n{block}");
        match language {
            "sh" if block == "cargo run\n" => is_run_due = true,
            "sh" => block.lines().for_each(|line| project.command(line)),
            "rust" => {
                assert_eq!(source.paste(block), to_replace(prose), "at:\n{prose}");
                project.write_main(&source.text());
            }
            "text" => {
                project.run_and_expect(block);
                (is_run_due, runs) = (false, runs + 1);
            }
            _ => panic!("a `{language}` block would go untested"),
        }
    }
    assert_eq!(runs, GUIDE.matches("cargo run\n").count());
}

/// The items in "Replace `a` and `b`, and add the rest", sorted.
fn to_replace(prose: &str) -> Vec<&str> {
    let (_, order) = prose.rsplit_once("Replace ").unwrap_or_default();
    let (list, _) = order.split_once(", and add").unwrap_or_default();
    let mut names = Vec::from_iter(list.split('`').skip(1).step_by(2));
    names.sort_unstable();
    names
}
