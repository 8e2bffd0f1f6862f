use crate::*;

#[test]
fn a_step_moves_exactly_that_many_pulses() {
    let game = Game::start(any_port());
    let frozen_at = game.freeze();
    game.order(json!({ "action": "step", "pulses": 3 }));
    eventually(|| (game.status("pulse") >= frozen_at + 3).then_some(()));
    assert_eq!(game.freeze(), frozen_at + 3);

    game.order(json!({ "action": "thaw" }));
    eventually(|| (game.status("pulse") > frozen_at + 5).then_some(()));
}

#[test]
fn a_job_is_disabled_and_enabled() {
    let game = Game::start(any_port());
    for (enabled, pending) in [(false, 121), (true, 122)] {
        let order = json!({ "action": "job", "key": format!("{MARKUP}\\\n"), "enabled": enabled });
        assert_eq!(game.order(order), (200, r#"{"ok":true}"#.into()));
        eventually(|| {
            (game.json("/page/tables")["jobs"][0]["health"]["enabled"] == enabled).then_some(())
        });
        assert_eq!(game.status("pending"), pending);
    }
}

#[test]
fn a_broken_invariant_is_reported() {
    let game = Game::start(any_port());
    assert_eq!(
        game.order(json!({ "action": "check" })),
        (200, r#"{"ok":true}"#.into())
    );
    game.freeze();
    let lose_the_job = |world: &mut game::World, context: &mut pulsewheel::pulse::Context<_>| {
        let key = context.jobs().list().next().unwrap().key;
        let query = pulsewheel::diagnostics::Query::all().kind(key);
        let id = world.scheduler.inspect(&query).timers[0].id;
        world.scheduler.cancel(id).unwrap();
    };
    game.remote.request_reload(lose_the_job).unwrap();
    let answer = eventually(|| {
        Some(game.order(json!({ "action": "check" })).1).filter(|it| it.contains("false"))
    });
    assert!(answer.contains("img src"), "{answer}");
}

#[test]
fn a_bad_order_says_why_and_changes_nothing() {
    let game = Game::start(any_port());
    for (order, status, why) in [
        (json!({ "action": "dance" }), 400, "unknown variant `dance`"),
        (
            json!({ "action": "step", "pulse": 5 }),
            400,
            "unknown field `pulse`",
        ),
        (
            json!({ "action": "step", "pulses": 0 }),
            400,
            "1 to 10000 pulses",
        ),
        (
            json!({ "action": "speed", "factor": -1 }),
            400,
            "from 0.001 to 1000",
        ),
        (
            json!({ "action": "job", "key": "nap", "enabled": true }),
            404,
            "no job is registered as \"nap\"",
        ),
    ] {
        let answer = game.order(order);
        assert!(answer.0 == status && answer.1.contains(why), "{answer:?}");
    }
    let status = game.json("/api/status");
    assert_eq!(
        (&status["frozen"], &status["speed"]),
        (&json!(false), &json!(1.0))
    );
}
