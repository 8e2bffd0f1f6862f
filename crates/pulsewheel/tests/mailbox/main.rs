//! The mailbox, with real threads and a real executor.

mod clearing;
mod owners;

use std::cell::Cell;
use std::sync::{Arc, Barrier, LazyLock};
use std::thread;
use std::time::Duration;

use pulsewheel::mailbox::{Address, Limits, Mailbox, Reason, Receipt, ReceiptFuture, Sender};
use pulsewheel::{
    Config, Error, Event, EventId, Every, ManualClock, Scheduler, Tick, Ticks, Timer,
};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

thread_local!(static WARNINGS: Cell<u32> = const { Cell::new(0) });

struct CountWarnings;

impl<S: tracing::Subscriber> Layer<S> for CountWarnings {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        if event.metadata().target() == "pulsewheel::mailbox" {
            WARNINGS.set(WARNINGS.get() + 1);
        }
    }
}

/// One subscriber, set before any test can log, as `tracing` caches interest across threads.
static LOG: LazyLock<()> = LazyLock::new(|| {
    let subscriber = tracing_subscriber::registry().with(CountWarnings);
    tracing::subscriber::set_global_default(subscriber).unwrap();
});

fn open<E: Event>(capacity: usize, batch: usize) -> (Scheduler<E>, Mailbox<E>, Sender<E>) {
    LazyLock::force(&LOG);
    let scheduler = Scheduler::with_clock(Config::default(), ManualClock::new()).unwrap();
    let mailbox = Mailbox::with_limits(Limits::default().capacity(capacity).batch(batch)).unwrap();
    let sender = mailbox.sender();
    (scheduler, mailbox, sender)
}

fn tick<E: Event>(scheduler: &mut Scheduler<E>) -> Vec<E> {
    let mut events = Vec::new();
    scheduler.run_tick(|_, fired| events.push(fired.event));
    events
}

fn dead<E: Event>(scheduler: &mut Scheduler<E>) -> Timer {
    let owner = scheduler.add_owner(1);
    scheduler.remove_owner(owner).unwrap();
    Timer::after(Ticks(0)).owner(owner)
}

#[test]
fn events_need_only_be_send() {
    struct Bare(Cell<u8>);
    impl Event for Bare {}
    fn shared<T: Send + Sync>() {}
    fn sent<T: Send>() {}
    shared::<(Sender<Bare>, Mailbox<Bare>)>();
    sent::<(Receipt<EventId, Bare>, ReceiptFuture<Bare>)>();

    let (mut s, mut mailbox, sender) = open(1, 1);
    sender
        .clone()
        .schedule(Ticks(0), Bare(Cell::new(7)))
        .unwrap();
    mailbox.apply(&mut s);
    assert_eq!(tick(&mut s)[0].0.get(), 7);
}

#[test]
fn delays_count_from_the_tick_that_applies_them() {
    let (mut s, mut mailbox, sender) = open(8, 8);
    let receipt = sender.schedule(Ticks(3), "later").unwrap();
    sender.schedule(Tick(2), "past").unwrap();
    s.skip_idle(Tick(10));
    mailbox.apply(&mut s);
    assert_eq!(s.remaining(receipt.wait().unwrap()), Some(Ticks(3)));
    assert_eq!(s.next_due().unwrap().event, "past");

    sender.schedule(Ticks(0), "in the pass").unwrap();
    mailbox.apply(&mut s);
    assert!(s.next_due().is_none());
    s.advance();
    assert_eq!(tick(&mut s), ["in the pass"]);
}

#[test]
fn a_repeat_runs_until_it_is_cancelled_by_id() {
    let (mut s, mut mailbox, sender) = open(8, 8);
    let armed = sender.repeat(Ticks(0), Every::rate(Ticks(2)), 5).unwrap();
    mailbox.apply(&mut s);
    assert_eq!([(); 3].map(|()| tick(&mut s).len()), [1, 0, 1]);

    let id = armed.wait().unwrap();
    let [first, second] = [(); 2].map(|()| sender.cancel(id).unwrap());
    mailbox.apply(&mut s);
    assert_eq!(first.wait().unwrap(), 5);
    assert_eq!(
        second.wait().unwrap_err().reason,
        Reason::Refused(Error::Inactive)
    );
}

#[test]
fn a_key_moves_and_cancels_a_timer_before_its_id_is_known() {
    let (mut s, mut mailbox, sender) = open(16, 1);
    let owner = s.add_owner(1);
    let timer = Timer::after(Ticks(5)).key(9);
    let mine = Address::Owned(owner, 9);
    s.skip_idle(Tick(100));
    sender.schedule(timer.owner(owner), "owned").unwrap();
    sender.reschedule_at(mine, Tick(120)).unwrap();
    sender.reschedule_after(mine, Ticks(10)).unwrap();
    sender.delay_by(mine, Ticks(4)).unwrap();
    sender.hasten_by(mine, Ticks(6)).unwrap();
    sender.schedule(timer, "unowned").unwrap();
    let [first, second] = [(); 2].map(|()| sender.cancel(Address::Key(9)).unwrap());

    for remaining in [5, 20, 10, 14, 8, 8, 8, 8] {
        mailbox.apply(&mut s);
        assert_eq!(
            s.remaining(s.find(Some(owner), 9).unwrap()),
            Some(Ticks(remaining))
        );
    }
    assert_eq!(first.wait().unwrap(), "unowned");
    assert_eq!(second.wait().unwrap_err().reason, Reason::NoSuchKey);
}

#[test]
fn a_full_mailbox_hands_the_event_back_until_a_batch_makes_room() {
    let (mut s, mut mailbox, sender) = open(3, 2);
    for n in 0..3 {
        sender.schedule(Ticks(0), n).unwrap();
    }
    let returned = sender.schedule(Ticks(0), 3).unwrap_err();
    assert_eq!((returned.reason, returned.event), (Reason::Full, 3));
    assert_eq!(
        mailbox.apply(&mut s).to_string(),
        "2 applied, 0 refused, 1 waiting"
    );
    sender.schedule(Ticks(0), 3).unwrap();
    mailbox.apply(&mut s);
    assert_eq!(tick(&mut s), [0, 1, 2, 3]);
    assert_eq!(
        mailbox.totals().to_string(),
        "0 of 3 waiting; 4 applied; 0 refused and 0 abandoned (0 unclaimed); \
         turned away: 1 full, 0 closed"
    );
}

#[test]
fn a_closed_mailbox_still_applies_what_it_accepted() {
    let (mut s, mut mailbox, sender) = open(1, 1);
    sender.schedule(Ticks(0), "in time").unwrap();
    assert!(!sender.is_closed());
    mailbox.close();
    assert!(sender.is_closed());
    let returned = sender.schedule(Ticks(0), "late").unwrap_err();
    assert_eq!((returned.reason, returned.event), (Reason::Closed, "late"));
    mailbox.apply(&mut s);
    assert_eq!(tick(&mut s), ["in time"]);
}

#[test]
fn a_refusal_is_read_or_counted_whenever_its_receipt_goes() {
    let (mut s, mut mailbox, sender) = open(8, 8);
    let timer = dead(&mut s);
    let [read, early, late, awaited] = [0, 1, 2, 3].map(|n| sender.schedule(timer, n).unwrap());
    drop(early);
    assert_eq!(mailbox.apply(&mut s).refused, 4);
    assert_eq!(mailbox.totals().unclaimed, 1);
    drop((late, awaited.into_future()));
    let returned = read.wait().unwrap_err();
    assert_eq!(
        (returned.reason, returned.event),
        (Reason::Refused(Error::DeadOwner), 0)
    );
    assert_eq!(mailbox.totals().unclaimed, 3);
}

#[test]
fn unclaimed_refusals_are_logged_without_flooding() {
    let (mut s, mut mailbox, sender) = open(8, 8);
    let timer = dead(&mut s);
    let before = WARNINGS.get();
    for call in 1..=600 {
        sender.schedule(timer, ()).unwrap();
        mailbox.apply(&mut s);
        assert_eq!(WARNINGS.get() - before, 1 + call / 256);
    }
    sender.schedule(Ticks(0), ()).unwrap();
    drop(mailbox);
    assert_eq!(WARNINGS.get() - before, 4);
    assert_eq!(sender.totals().unclaimed, 601);
}

#[test]
fn dropping_the_mailbox_answers_every_kind_of_request() {
    let (_, mailbox, sender) = open(8, 1);
    let armed = sender.schedule(Ticks(0), "kept").unwrap();
    let cancelled = sender.cancel(Address::Key(1)).unwrap();
    let moved = sender.delay_by(Address::Key(1), Ticks(1)).unwrap();
    sender.schedule(Ticks(0), "forgotten").unwrap();
    let waiter = thread::spawn(|| armed.wait().unwrap_err());
    drop(mailbox);

    let returned = waiter.join().unwrap();
    assert_eq!((returned.reason, returned.event), (Reason::Closed, "kept"));
    assert_eq!(cancelled.wait().unwrap_err().reason, Reason::Closed);
    assert_eq!(moved.wait().unwrap_err().reason, Reason::Closed);
    let totals = sender.totals();
    assert_eq!(
        (totals.abandoned, totals.unclaimed, totals.waiting),
        (4, 1, 0)
    );
}

#[test]
fn a_receipt_survives_polls_and_timeouts() {
    let (mut s, mut mailbox, sender) = open(1, 1);
    let receipt = sender.schedule(Ticks(0), 1).unwrap();
    let receipt = receipt.wait_timeout(Duration::ZERO).unwrap_err();
    assert!(!receipt.is_ready());
    mailbox.apply(&mut s);
    assert!(receipt.is_ready());
    let id = receipt.wait_timeout(Duration::MAX).unwrap().unwrap();
    assert_eq!(s.get(id), Some(&1));
}

#[test]
fn threads_that_crowd_a_small_mailbox_each_keep_their_order() {
    const EACH: u32 = 2_000;
    let (mut s, mut mailbox, sender) = open::<u32>(16, 5);
    let (mut events, mut within_limits) = (Vec::new(), true);
    thread::scope(|scope| {
        for worker in 0..4 {
            let sender = &sender;
            scope.spawn(move || {
                for n in worker * EACH..(worker + 1) * EACH {
                    while sender.schedule(Ticks(0), n).is_err() {
                        thread::yield_now();
                    }
                }
            });
        }
        while mailbox.totals().applied < u64::from(4 * EACH) {
            let report = mailbox.apply(&mut s);
            within_limits &= report.applied <= 5 && report.waiting <= 16;
            events.extend(tick(&mut s));
            thread::yield_now();
        }
    });
    assert!(within_limits);
    events.sort_by_key(|n| n / EACH);
    assert!(events.into_iter().eq(0..4 * EACH));
}

#[test]
fn no_event_is_lost_when_senders_race_the_drop() {
    for _ in 0..200 {
        let (mut s, mut mailbox, sender) = open::<u32>(64, 8);
        let start = Arc::new(Barrier::new(3));
        let workers = [0..100, 100..200].map(|events| {
            let (sender, start) = (sender.clone(), Arc::clone(&start));
            thread::spawn(move || {
                start.wait();
                let sent: Vec<_> = events.map(|n| sender.schedule(Ticks(0), n)).collect();
                let back = sent
                    .into_iter()
                    .filter_map(|sent| sent.and_then(Receipt::wait).err());
                back.map(|returned| returned.event).collect::<Vec<_>>()
            })
        });
        start.wait();
        mailbox.apply(&mut s);
        drop(mailbox);

        let mut events = tick(&mut s);
        events.extend(workers.into_iter().flat_map(|w| w.join().unwrap()));
        events.sort_unstable();
        assert!(events.into_iter().eq(0..200));
        let t = sender.totals();
        assert_eq!(t.applied + t.abandoned + t.full + t.closed, 200);
    }
}

#[test]
fn async_tasks_await_ids_events_and_refusals() {
    let (mut s, mut mailbox, sender) = open::<u32>(64, 4);
    let refused = dead(&mut s);
    let executor = thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap();
        let tasks = (0..32).map(|n| {
            let sender = sender.clone();
            runtime.spawn(async move {
                let id = sender.schedule(Ticks(9), n)?.await?;
                sender.delay_by(id, Ticks(1))?.await?;
                let event = sender.cancel(id)?.await?;
                Ok::<_, Reason>(sender.schedule(refused, event)?.await.unwrap_err().event)
            })
        });
        let tasks: Vec<_> = tasks.collect();
        let finish = |task| runtime.block_on(task);
        tasks.into_iter().map(finish).collect::<Result<Vec<_>, _>>()
    });
    while !executor.is_finished() {
        mailbox.apply(&mut s);
        thread::yield_now();
    }
    assert!(
        executor
            .join()
            .unwrap()
            .unwrap()
            .into_iter()
            .eq((0..32).map(Ok))
    );
    let totals = mailbox.totals();
    assert_eq!(
        (totals.applied, totals.refused, totals.unclaimed),
        (96, 32, 0)
    );
}

#[test]
fn limits_out_of_range_are_named() {
    let error = |limits| Mailbox::<()>::with_limits(limits).unwrap_err().to_string();
    let limits = Limits::default();
    assert_eq!(
        error(limits.capacity(0)),
        "capacity must be at least 1, not 0"
    );
    assert!(error(limits.capacity(usize::MAX)).contains("capacity"));
    assert!(error(limits.capacity((1 << 24) + 1)).contains("capacity"));
    assert!(error(limits.batch(0)).contains("batch"));
}

#[test]
fn the_largest_capacity_allocates_little() {
    let used = allocation_counter::measure(|| {
        Mailbox::<[u8; 256]>::with_limits(Limits::default().capacity(1 << 24)).unwrap();
    });
    assert!((1..4_096).contains(&used.bytes_max), "{used:?}");
}

#[cfg(feature = "serde")]
#[test]
fn totals_serialize() {
    let (_, mailbox, sender) = open(4, 1);
    sender.schedule(Ticks(0), ()).unwrap();
    assert_eq!(
        serde_json::to_value(mailbox.totals()).unwrap(),
        serde_json::json!({
            "capacity": 4, "waiting": 1, "applied": 0, "refused": 0,
            "abandoned": 0, "unclaimed": 0, "full": 0, "closed": 0,
        })
    );
}
