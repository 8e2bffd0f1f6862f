use crate::*;

#[test]
fn the_last_snapshot_has_all_that_was_accepted() {
    let mut server = server();
    let context = server.parts().1;
    let (sender, remote) = (context.mailbox().sender(), context.remote());
    sender.schedule(Ticks(5), event("late")).unwrap();
    let save = |world: &mut World, _: &mut Context<World>| {
        world.note(&format!("saved {}", world.scheduler.len()));
    };
    remote
        .request_reload(move |_, context| context.request_snapshot(save))
        .unwrap();
    context.control().stop();

    assert_eq!(server.poll(), None);
    assert_eq!(take_log(&mut server), "saved 1@0");
    assert_eq!(remote.request_snapshot(save), Err(Error::Closed));
    assert!(sender.schedule(Ticks(5), event("too late")).is_err());
}

#[test]
fn reloads_that_ask_for_more_cannot_keep_it_from_stopping() {
    fn again(_: &mut World, context: &mut Context<World>) {
        context.request_reload(again);
    }
    let mut server = server();
    server.parts().1.request_reload(again);
    server.context().control().stop();
    assert_eq!(server.poll(), None);
}
