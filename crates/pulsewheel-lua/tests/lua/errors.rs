//! What a script catches reads as it does in stock Lua.

use pulsewheel_lua::mlua::Lua;

use crate::*;

#[test]
fn a_caught_error_is_word_for_word_that_of_stock_lua() {
    for body in [
        "string.rep('x', {})",
        "string.find('x', '[')",
        "string.gsub('x', 'x', '%2')",
        "for _ in string.gmatch('x', '(') do end",
        "table.concat({ {} })",
        "table.insert({}, 5, 1)",
        "table.remove({ 1 }, 7)",
        "table.move(1, 1, 1, 1)",
        "table.sort({ 2, 1 }, function() error('mine') end)",
        "table.sort({ 2, 1 }, function() error('bare', 0) end)",
        "string.gsub('x', 'x', function() error('bare', 0) end)",
        "setmetatable(1, {})",
        "setmetatable(setmetatable({}, { __metatable = 1 }), {})",
        "math.randomseed({})",
        "error(select(2, pcall(error, 'inner')), 0)",
        "error(select(2, pcall(nil)), 0)",
        "error('level', 2)",
        "error(7)",
    ] {
        for catch in [
            "pcall(f)",
            "xpcall(f, tostring)",
            "coroutine.resume(coroutine.create(f))",
        ] {
            let source =
                format!("local function f()\n{body}\nend\nsaid = tostring(select(2, {catch}))");
            let stock = Lua::new();
            stock.load(&source).set_name("=mob.lua").exec().unwrap();
            let expected: String = stock.globals().get("said").unwrap();
            let mut world = World::running(&format!("{source} say(said)"));
            assert_eq!(world.ticks(0), format!("{expected}@0"), "{body} in {catch}");
        }
    }
}

#[test]
fn a_failed_comparison_in_sort_has_the_line_of_the_call() {
    let mut world = World::running("\nsay(select(2, pcall(table.sort, { {}, {} })))");
    assert_eq!(
        world.ticks(0),
        "mob.lua:2: attempt to compare two table values@0"
    );
}

#[test]
fn an_error_that_is_not_caught_has_its_line_whatever_was_raised() {
    for (body, words) in [
        ("table.sort({ 1, 'x' })", "attempt to compare"),
        ("error('bare', 0)", "bare"),
        ("error()", "nil"),
        ("error({})", "table"),
        (
            "error(setmetatable({}, { __tostring = function() return 'told' end }))",
            "told",
        ),
        (
            "wait(7)",
            "bad argument #1 to 'wait' (string expected, got 7)",
        ),
        (
            "wait('x', -1)",
            "bad argument #2 to 'wait' (0 or more whole pulses",
        ),
        (
            "spawn()",
            "bad argument #1 to 'spawn' (function expected, got nil)",
        ),
        (
            "signal('x', { f = print })",
            "a signal's value.f is a function",
        ),
        (
            "every(1, print, { overlap = 'no' })",
            "bad argument #3 to 'every' (true or false",
        ),
        (
            "coroutine.wrap(function() wait('x') end)()",
            "cannot wait inside the script's own",
        ),
    ] {
        let result = World::running("").load(&format!("local _\n{body}\nprint()"));
        assert_fails(result, &format!("mob.lua:2: {words}"));
    }
}
