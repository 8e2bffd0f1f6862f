//! The sandbox wraps the string functions to count their steps. Their answers must stay Lua's own.

use pulsewheel_lua::mlua::Lua;

use crate::*;

const SEARCH: &str = "function search(text, pattern)
    local answers = {}
    local function note(ok, ...) answers[#answers + 1] = ok and table.concat({ ... }, ',') or 'error' end
    note(pcall(string.find, text, pattern, 2))
    note(pcall(string.match, text, pattern))
    note(pcall(string.gsub, text, pattern, '<%0>', 3))
    note(pcall(function() local n = 0 for _ in text:gmatch(pattern) do n = n + 1 end return n end))
    return table.concat(answers, '|')
end";

#[test]
fn random_patterns_sound_or_not_give_luas_own_answers() {
    let pieces = Vec::from_iter(
        "a b . %a %d [ab] [^a] [a-c] * + - ? ( ) () ^ $ %1 %b() %f[a] % [ ]".split(' '),
    );
    let plain = Lua::new();
    plain.load(SEARCH).exec().unwrap();
    let mut world = World::running(&format!("{SEARCH} function go(...) say(search(...)) end"));
    for seed in 0..3_000 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let pattern =
            String::from_iter((0..dice.u8(..7)).map(|_| pieces[dice.usize(..pieces.len())]));
        let text = String::from_iter(
            (0..dice.u8(..10)).filter_map(|_| dice.choice(['a', 'b', '(', ')', '1'])),
        );
        let expected: String = plain
            .load("return search(...)")
            .call((&*text, &*pattern))
            .unwrap();
        world
            .scripts
            .clone()
            .fire(&mut world, "mob", "go", None, (&*text, &*pattern))
            .unwrap();
        assert_eq!(
            world.ticks(1),
            format!("{expected}@{seed}"),
            "{pattern:?} in {text:?}"
        );
    }
}
