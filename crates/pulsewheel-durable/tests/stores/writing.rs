use crate::*;

on_each_store!(
    a_put_keeps_or_replaces_and_outlives_its_connection,
    keys_and_payloads_stay_data,
    one_bad_deadline_fails_a_whole_batch_and_says_why,
    a_batch_may_repeat_a_key,
    a_listing_goes_page_by_page,
    queues_do_not_see_each_other,
    writes_commit_and_roll_back_with_the_users_transaction,
);

fn a_put_keeps_or_replaces_and_outlives_its_connection(mut rig: Rig) {
    let ban = |payload| Deadline::after("ban", seconds(90)).payload(payload);
    for (payload, if_exists, stored) in [
        ("a", IfExists::Keep, Put::Added),
        ("b", IfExists::Replace, Put::Replaced),
        ("b", IfExists::ReplaceIfChanged, Put::Kept),
        ("c", IfExists::Keep, Put::Kept),
    ] {
        assert_eq!(
            rig.queue
                .put(&mut rig.store, &ban(payload), if_exists)
                .unwrap(),
            stored
        );
    }
    rig.store = Store::open(&rig.address).unwrap();
    let entry = rig.get("ban").unwrap();
    assert_eq!(
        (&entry.payload[..], entry.due, entry.state),
        (&b"b"[..], time("2030-01-01T12:01:30Z"), State::Waiting)
    );
    assert_eq!(
        [(); 2].map(|()| rig.queue.cancel(&mut rig.store, "ban").unwrap()),
        [true, false]
    );
}

fn keys_and_payloads_stay_data(mut rig: Rig) {
    let longest = "é".repeat(Deadline::MAX_KEY_BYTES / 2);
    let mut odd_keys = [
        "'); DROP TABLE pulsewheel_deadlines; --",
        "$1",
        "?",
        "%",
        "a\0b",
        "a",
        "A",
        "a ",
        "\x1b[2J\n",
        &longest,
    ];
    let payload = Vec::from_iter((0..=255).cycle().take(Deadline::MAX_PAYLOAD_BYTES));
    for key in odd_keys {
        rig.put(Deadline::after(key, seconds(0)).payload(&payload[..]));
    }
    let claimed = rig.claim();
    odd_keys.sort_unstable();
    assert_eq!(keys(&claimed), odd_keys);
    assert!(claimed.iter().all(|delivery| delivery.payload() == payload));
    rig.queue
        .fail(&mut rig.store, &claimed[0], "a\0'b")
        .unwrap();
    assert_eq!(rig.get(odd_keys[0]).unwrap().last_error.unwrap(), "a\\0'b");
}

fn one_bad_deadline_fails_a_whole_batch_and_says_why(mut rig: Rig) {
    let soon = |key: &str| Deadline::after(key, seconds(1));
    for (bad, why) in [
        (
            soon(""),
            "a key's length in bytes must be from 1 to 512, not 0",
        ),
        (soon(&"k".repeat(513)), "not 513"),
        (soon("k").payload(vec![0; 65_537]), "a payload's length"),
        (Deadline::after("k", Duration::MAX), "9999"),
    ] {
        let error = rig
            .queue
            .put_all(&mut rig.store, &[soon("good"), bad], IfExists::Keep)
            .unwrap_err();
        assert!(error.to_string().contains(why), "{error}");
    }
    assert_eq!(rig.get("good"), None);
}

fn a_batch_may_repeat_a_key(mut rig: Rig) {
    let twice =
        ["first", "second"].map(|payload| Deadline::after("k", seconds(1)).payload(payload));
    for (if_exists, payload) in [(IfExists::Keep, "first"), (IfExists::Replace, "second")] {
        assert_eq!(
            rig.queue
                .put_all(&mut rig.store, &twice, if_exists)
                .unwrap(),
            1
        );
        assert_eq!(rig.get("k").unwrap().payload, payload.as_bytes());
    }
}

fn a_listing_goes_page_by_page(mut rig: Rig) {
    let all = Vec::from_iter((0..700).map(|number| format!("{number:03}")));
    let deadlines = Vec::from_iter(all.iter().rev().map(|key| Deadline::after(key, seconds(0))));
    assert_eq!(
        rig.queue
            .put_all(&mut rig.store, &deadlines, IfExists::Keep)
            .unwrap(),
        700
    );
    let mut listed = Vec::<String>::new();
    for size in [300, 300, 100, 0] {
        let page = rig
            .queue
            .list(
                &mut rig.store,
                listed.last().map_or("", String::as_str),
                300,
            )
            .unwrap();
        assert_eq!(page.len(), size);
        listed.extend(page.into_iter().map(|entry| entry.key));
    }
    assert_eq!(listed, all);
    let claimed = rig.queue.claim(&mut rig.store, 10_000).unwrap();
    assert_eq!(
        rig.queue.acknowledge_all(&mut rig.store, &claimed).unwrap(),
        700
    );
}

fn queues_do_not_see_each_other(mut rig: Rig) {
    let other = Queue::named("zone-2").unwrap();
    rig.put(Deadline::at("k", time("2001-01-01T00:00:00Z")));
    assert!(other.claim(&mut rig.store, 9).unwrap().is_empty());
    assert!(!other.cancel(&mut rig.store, "k").unwrap());
    let delivery = rig.claim_one();
    assert!(matches!(
        other.acknowledge(&mut rig.store, &delivery),
        Err(Error::Stale)
    ));
}

fn writes_commit_and_roll_back_with_the_users_transaction(mut rig: Rig) {
    rig.put(Deadline::after("old", seconds(0)));
    let (delivery, queue) = (rig.claim_one(), rig.queue.clone());
    for commits in [false, true] {
        macro_rules! write_in {
            ($connection:expr) => {{
                let mut transaction = $connection.unwrap().transaction().unwrap();
                queue.acknowledge(&mut transaction, &delivery).unwrap();
                queue
                    .put(
                        &mut transaction,
                        &Deadline::after("new", seconds(9)),
                        IfExists::Keep,
                    )
                    .unwrap();
                if commits {
                    transaction.commit().unwrap();
                }
            }};
        }
        if rig.is_sqlite() {
            write_in!(rig.store.sqlite());
        } else {
            #[cfg(feature = "postgres")]
            write_in!(rig.store.postgres());
        }
        assert_eq!(
            (rig.get("old").is_none(), rig.get("new").is_some()),
            (commits, commits)
        );
    }
}

#[test]
fn a_wrong_address_is_refused_without_being_repeated() {
    for address in [
        "",
        "game.db",
        "sqlite:",
        "mysql://me:hunter2@127.0.0.1/db",
        "postgres://me:hunter2",
        "postgres://me:a@hunter2@127.0.0.1",
    ] {
        let error = Store::open(address).unwrap_err();
        assert!(
            matches!(error, Error::Invalid(_)) && !format!("{error} {error:?}").contains("hunter2"),
            "{error}"
        );
    }
}

#[test]
fn a_file_that_is_no_database_is_named_and_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let notes = "my notes, which are long enough to be taken for a header\n".repeat(9);
    std::fs::write(&file, &notes).unwrap();
    let error = Store::open(&format!("sqlite:{}", file.path().display()))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("not a database") && error.contains(file.path().to_str().unwrap()),
        "{error}"
    );
    assert_eq!(std::fs::read_to_string(&file).unwrap(), notes);
}

#[cfg(feature = "postgres")]
#[test]
fn a_mistyped_sslmode_is_named() {
    let error = Store::open("postgres://me:hunter2@127.0.0.1:0/db?sslmode=requir").unwrap_err();
    assert!(error.to_string().starts_with("sslmode must be"), "{error}");
}
