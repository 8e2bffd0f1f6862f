//! `silence_caught_panics` concerns the whole process, so this test has one to itself.

use pulsewheel::{Scheduler, silence_caught_panics};
use pulsewheel_lua::{Limits, Scripts, Wake};

#[test]
fn with_a_quiet_hook_the_error_has_the_place_in_rust_too() {
    const LINE: u32 = line!() + 2;
    fn boom(_: &mut Scheduler<Wake>, (): ()) -> Result<(), String> {
        panic!("a bug")
    }
    silence_caught_panics();
    let limits = Limits::default().time(std::time::Duration::from_secs(3_600));
    let (mut world, scripts) = (Scheduler::new(), Scripts::new(limits).unwrap());
    scripts.register("boom", boom).unwrap();
    let source = b"function go() boom() end";
    scripts.load(&mut world, "mob", source).unwrap();

    let error = scripts.fire(&mut world, "mob", "go", None, ()).unwrap_err();
    let ending = format!("the host panicked: a bug (at {}:{LINE}:9)", file!());
    assert!(error.to_string().ends_with(&ending), "{error}");
}
