//! The count bounds Lua's matcher only if both make the same choices, and so find the same match.

use mlua::{Function, Lua};

use super::Search;

#[test]
fn random_patterns_match_where_luas_do() {
    let pieces = "a b . %a %D %s %W %z %. [ab] [^a] [a-c] []] [%a-] [!-%%] * + - ? ( ) () ^ $ %1 %2 %b() %f[a] %f[^a] % [ ]";
    let pieces = Vec::from_iter(pieces.split(' '));
    let lua = Lua::new();
    let find: Function = lua.load("string.find").eval().unwrap();
    let mut found = 0;
    for seed in 0..50_000 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let pattern =
            String::from_iter((0..dice.u8(..6)).filter_map(|_| dice.choice(&pieces).copied()));
        let text =
            Vec::from_iter((0..dice.u8(..12)).filter_map(|_| dice.choice(*b"aaabb()1 ]%-\0")));
        // The empty capture keeps `find` from taking a pattern as plain text.
        let pattern = if pattern.contains(['^', '$']) {
            pattern
        } else {
            pattern + "()"
        };
        let luas = find.call((lua.create_string(&text).unwrap(), &*pattern));
        let expected = match luas {
            Ok((Some(first), Some(last))) => Some(usize::saturating_sub(first, 1)..last),
            // Lua notices this only after it has matched.
            Err(error) if error.to_string().contains("unfinished capture") => continue,
            _ => None,
        };
        let mut ours = None;
        Search::new(&text, pattern.as_bytes(), u64::MAX).matches(0, true, |span| {
            ours = Some(span);
            false
        });
        assert_eq!(ours, expected, "{pattern:?} in {}", text.escape_ascii());
        found += u32::from(ours.is_some());
    }
    assert!(found > 10_000);
}
