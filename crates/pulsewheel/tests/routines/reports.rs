//! What diagnostics show of routines, and what saves keep.

use pulsewheel::diagnostics::Query;

use crate::world::*;

#[test]
fn one_with_no_sleep_is_waiting_and_has_no_deadline() {
    let mut world = World::new();
    let id = world.start(async |cx| {
        // This sleep is polled in the turn that drops it.
        futures_lite::future::or(cx.sleep(Ticks(5)), async {}).await;
        std::future::pending().await
    });
    world.run_to(9);
    let scheduler = &world.scheduler;
    assert_eq!(
        (scheduler.next_deadline(), scheduler.runs_at(id)),
        (None, None)
    );
    let info = scheduler.info(id).unwrap();
    assert_eq!(
        (info.waiting, info.held, info.paused, info.every),
        (true, false, false, None)
    );
    assert_eq!(info.remaining, Ticks(u64::MAX));
    let health = scheduler.health();
    assert_eq!(
        (
            health.waiting,
            health.held,
            health.debt.count,
            health.totals.ran
        ),
        (1, 0, 0, 1)
    );
    assert!(
        health
            .to_string()
            .contains("1 pending, 0 paused, 1 waiting")
    );
    let listed = &scheduler.inspect(&Query::all().kind("prowl")).timers[0];
    assert_eq!(
        listed.to_string(),
        "\"prowl\" waiting, ordinary, sequence 0, owner 1"
    );
}

#[test]
fn one_that_sleeps_is_listed_like_any_timer() {
    let mut world = World::new();
    let id = world.start(|cx| say_after(cx, 7, "awake"));
    world.run_to(3);
    assert_eq!(world.scheduler.next_deadline(), Some(Tick(7)));
    assert_eq!(world.scheduler.remaining(id), Some(Ticks(4)));
    let listed = &world.scheduler.inspect(&Query::all()).timers[0];
    assert_eq!(
        listed.to_string(),
        "\"prowl\" due at tick 7, ordinary, sequence 1, owner 1"
    );
}

#[cfg(feature = "serde")]
mod saves {
    use super::*;

    #[test]
    fn snapshots_and_exports_leave_routines_out_whatever_durability_says() {
        let mut world = World::new();
        let actions = world.scheduler.add_child(world.orc, 1).unwrap();
        let stun = world.orcs().pausing(actions);
        let ids = [
            world.start(|cx| say_after(cx, 7, "awake")),
            world
                .scheduler
                .spawn(stun, "stun", |_| std::future::pending())
                .unwrap(),
        ];
        let curse = Timer::after(Ticks(9)).owner(world.orc);
        world
            .scheduler
            .schedule(curse, Action::Say("curse".into()))
            .unwrap();
        world.tick();

        let bytes = world.scheduler.snapshot().unwrap();
        let restored = Scheduler::<Action>::restore(&bytes, Config::unbounded()).unwrap();
        assert_eq!(
            (restored.len(), restored.owner_is_paused(actions)),
            (1, false)
        );
        assert!(ids.iter().all(|&id| restored.get(id).is_none()));

        let (bytes, mut other) = (
            world.scheduler.export_owner(world.orc).unwrap(),
            World::new(),
        );
        assert_eq!(
            other
                .scheduler
                .import_owner(other.orc, &bytes)
                .unwrap()
                .timers
                .len(),
            1
        );
    }

    #[test]
    fn a_routine_of_a_replaced_scheduler_cannot_touch_the_timer_that_has_its_id() {
        let mut world = World::new();
        let bytes = world.scheduler.snapshot().unwrap();
        let old = world.start(|cx| say_after(cx, 1, "never"));
        let fired = world.scheduler.next_due().unwrap();
        let restored = Scheduler::restore(&bytes, Config::unbounded()).unwrap();
        let _replaced = std::mem::replace(&mut world.scheduler, restored);
        assert_eq!(world.start(|cx| say_after(cx, 3, "new")), old);
        let its_own = world.scheduler.next_due().unwrap();
        world.handle(fired);
        world.handle(its_own);
        world.run_to(9);
        assert_eq!(world.said(), "3 new");
    }
}
