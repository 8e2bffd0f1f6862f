use crate::*;

fn small() -> Limits {
    Limits::default()
        .instructions(50_000)
        .memory(4 << 20)
        .timers(10)
}

/// Runs `body`, which must be stopped, and then checks that the script still works.
#[track_caller]
fn assert_stopped(limits: Limits, body: &str, limit: &str) {
    let mut world = World::with_limits(limits);
    let source = format!(
        "local function spin() while true do end end function go() {body} say('escaped') end function fine() say('fine') end"
    );
    world.load(&source).unwrap();
    let result = world.fire("go", None);
    assert!(
        matches!(&result, Err(Error::Limit(why)) if why.contains(limit)),
        "{body}: {result:?}"
    );
    world.fire("fine", None).unwrap();
    assert_eq!(world.ticks(2), "fine@0", "{body}");
}

#[test]
fn no_loop_outlasts_its_instructions_however_it_is_wrapped() {
    for body in [
        "spin()",
        "while true do pcall(spin) end",
        "while true do xpcall(spin, spin) end",
        "xpcall(error, spin)",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "while true do pcall(coroutine.wrap(function() pcall(spin) end)) end",
        "while true do coroutine.wrap(function() end)() end",
        "local guard <close> = setmetatable({}, { __close = spin }) spin()",
        "pcall(function() local guard <close> = setmetatable({}, { __close = spin }) error('x') end)",
        "pcall(function() local guard <close> = setmetatable({}, { __close = spin }) spin() end)",
        "local co = coroutine.create(function() local guard <close> = setmetatable({}, { __close = spin }) coroutine.yield() end) \
         coroutine.resume(co) coroutine.close(co)",
        "table.sort({ 3, 2, 1 }, spin)",
        "while true do pcall(string.gsub, 'a', 'a', spin) end",
        "tostring(setmetatable({}, { __tostring = spin }))",
        "error(setmetatable({}, { __tostring = spin }))",
        // Where the hook cannot yield, it raises an error, and closes variables with hooks off.
        "table.sort({ 2, 1 }, function() local guard <close> = setmetatable({}, { __close = spin }) while true do end end)",
        "getmetatable('').__close = spin table.sort({ 2, 1 }, function() local guard <close> = '' while true do end end)",
        "local late = {} local object = setmetatable({}, late) \
         late.__close = function() local a <close> = object local b <close> = object while true do end end \
         pcall(string.gsub, 'a', 'a', late.__close)",
        "local function fork(n) if n > 0 then coroutine.wrap(fork)(n - 1) coroutine.wrap(fork)(n - 1) end end fork(50)",
    ] {
        assert_stopped(small(), body, "50000 instructions");
    }
}

#[test]
fn library_calls_pay_for_their_work_first() {
    for body in [
        "string.find(('a'):rep(40), ('a*'):rep(40) .. 'b')",
        "string.match(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40))",
        "for _ in string.gmatch(('a'):rep(5000), '.-b') do end",
        "local finished = string.gmatch(('a'):rep(100), '.-b') while true do finished() end",
        "string.gsub(('a'):rep(5000), '.-b', '')",
        "string.rep('', 1 << 60)",
        "string.find(('a'):rep(100000), ('a'):rep(50000) .. 'b', 1, true)",
        "table.move({}, 1, 1 << 60, 2)",
        "table.move('text', 1, 1 << 60, 1, {})",
        "table.unpack({}, math.mininteger, math.maxinteger)",
        "table.sort(setmetatable({}, { __len = function() return 1 << 30 end, __index = rawlen }))",
        "local sparse = {} for i = 60, 0, -1 do sparse[1 << i] = 0 end table.insert(sparse, 1, 0)",
        "table.concat(setmetatable({}, { __index = function() return '' end }), '', 1, 1 << 60)",
        "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)",
        "table.remove(setmetatable({}, { __len = function() return 1 << 60 end }), 1)",
    ] {
        assert_stopped(small(), body, "50000 instructions");
    }
}

#[test]
fn memory_runs_out_for_one_script_and_cannot_be_caught() {
    for body in [
        "local s = 'x' while true do s = s .. s end",
        "while true do pcall(function() local s = 'x' while true do s = s .. s end end) end",
        "pcall(coroutine.wrap(function() local t = {} for i = 1, 1e9 do t[i] = {} end end))",
    ] {
        assert_stopped(
            small()
                .instructions(100_000_000)
                .tick_instructions(u64::MAX),
            body,
            "4194304 bytes of memory",
        );
    }
}

#[test]
fn slow_instructions_are_stopped_by_time() {
    let limits = Limits::default().instructions(u64::MAX);
    let scripts = Scripts::new(limits.time(Duration::from_millis(20))).unwrap();
    let mut world = World::with_scripts(scripts);
    assert_fails(world.load("while true do end"), "over the limit of 20 ms");
}

#[test]
fn a_bad_script_on_a_thousand_mobs_gets_only_its_share_of_a_tick() {
    let mut world = World::with_limits(small().tick_instructions(150_000));
    world
        .load("function go() say('tried') while true do end end")
        .unwrap();
    for tick in 0..2 {
        (0..1_000).for_each(|_| _ = world.fire("go", None));
        assert_fails(world.fire("go", None), "150000 instructions in one tick");
        assert_eq!(world.ticks(1), vec![format!("tried@{tick}"); 3].join(" "));
    }
}

#[test]
fn timers_are_capped_and_a_sleeper_at_the_cap_can_sleep_again() {
    let mut world = World::with_limits(small());
    world.load("function nap() sleep(1) sleep(1) say('rested') end function flood() while true do after(99, print) end end").unwrap();
    world.fire("nap", None).unwrap();
    assert_fails(world.fire("flood", None), "over the limit of 10 timers");
    assert_eq!(
        (world.scheduler.len(), world.ticks(3)),
        (10, "rested@2".into())
    );
}

#[test]
fn there_is_no_way_to_files_processes_bytecode_or_finalizers() {
    let mut world = World::running("");
    for name in [
        "io",
        "os",
        "package",
        "require",
        "debug",
        "load",
        "loadfile",
        "dofile",
        "string.dump",
        "('').dump",
    ] {
        world.load(&format!("assert({name} == nil)")).unwrap();
    }
    assert_fails(
        world.load("setmetatable({}, { __gc = print })"),
        "__gc is not available",
    );
    assert_fails(
        world.load("collectgarbage('stop')"),
        "only collectgarbage(\"count\")",
    );
}

#[test]
fn deep_recursion_is_an_error_and_not_a_crash() {
    for source in [
        "local function f() return 1 + f() end f()",
        "local function f() return (pcall(f)) and f() or error('x') end f()",
        "local function f() coroutine.wrap(f)() end f()",
        "local function f() string.gsub('a', 'a', f) end f()",
        &"(".repeat(100_000),
    ] {
        assert!(World::running("").load(source).is_err());
    }
}

#[test]
fn deep_recursion_in_every_nested_call_fits_a_thread_of_2_mib() {
    const DIVER: &str = "function go(n)
        n = n or 180
        if n == 0 then say('deep') again() else string.gsub('a', 'a', function() go(n - 1) end) end
    end";
    let dive = || {
        let mut world = World::running("");
        // Another script has another state, which counts its depth afresh.
        let again = |world: &mut World, (): ()| {
            let (scripts, name) = (world.scripts.clone(), format!("n{}", world.log.len()));
            let fired = scripts.fire(world, &name, "go", None, ());
            fired.map_err(|error| error.to_string())
        };
        let scripts = world.scripts.clone();
        scripts.register("again", again).unwrap();
        for name in ["n0", "n1", "n2", "n3", "n4"] {
            scripts.load(&mut world, name, DIVER.as_bytes()).unwrap();
        }
        assert_fails(
            scripts.fire(&mut world, "n0", "go", None, ()),
            "4 nested calls",
        );
        assert_eq!(world.log.len(), 4);
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(dive);
    thread.unwrap().join().unwrap();
}

#[test]
fn a_script_that_keeps_all_its_memory_starves_no_other_and_can_be_reloaded() {
    let mut world = World::with_limits(
        small()
            .instructions(100_000_000)
            .tick_instructions(u64::MAX),
    );
    let scripts = world.scripts.clone();
    scripts
        .load(
            &mut world,
            "other",
            b"function go() say(tostring(#('x'):rep(1000000))) end",
        )
        .unwrap();
    world
        .load("function go() saved.mark = 'kept' while true do hoard = { hoard } end end")
        .unwrap();
    assert_fails(world.fire("go", None), "4194304 bytes of memory");
    scripts.fire(&mut world, "other", "go", None, ()).unwrap();
    world.load("say(saved.mark)").unwrap();
    assert_eq!(world.ticks(1), "1000000@0 kept@0");
}

#[test]
fn a_limit_out_of_range_is_named() {
    assert_fails(
        Scripts::<World>::new(Limits::default().memory(1)),
        "`memory` must be at least 262144",
    );
}
