//! Deadlines in sqlx transactions, on the server at `PULSEWHEEL_TEST_POSTGRES`. Everything here runs
//! inside tokio, as in a real server, the calls on a `Store` too.

use std::time::Duration;

use pulsewheel::Scheduler;
use pulsewheel::mailbox::Mailbox;
use pulsewheel_sqlx::{
    Deadline, Delivery, Error, IfExists, Join, Put, Queue, Repeat, Store, Worker,
};
use sqlx::{AssertSqlSafe, PgPool};

/// A schema of its own, with the table `effects`. That has no unique key, so a repeated effect would show.
async fn database() -> (PgPool, Store) {
    let server = std::env::var("PULSEWHEEL_TEST_POSTGRES").expect("it should hold a URL");
    let schema = format!("test_{}", fastrand::u64(..));
    let joint = if server.contains('?') { '&' } else { '?' };
    let url = format!("{server}{joint}options=-csearch_path%3D{schema}");
    let pool = PgPool::connect(&url).await.unwrap();
    let make = format!("CREATE SCHEMA {schema}; CREATE TABLE effects (key TEXT)");
    sqlx::raw_sql(AssertSqlSafe(make))
        .execute(&pool)
        .await
        .unwrap();
    (pool, Store::open(&url).unwrap())
}

async fn effects(pool: &PgPool) -> Vec<String> {
    let keys = sqlx::query_scalar("SELECT key FROM effects ORDER BY key");
    keys.fetch_all(pool).await.unwrap()
}

fn due_now(key: impl Into<String>) -> Deadline {
    Deadline::after(key, Duration::ZERO)
}

async fn apply(pool: PgPool, delivery: Delivery) -> Result<(), Error> {
    let mut transaction = pool.begin().await.unwrap();
    let effect = sqlx::query("INSERT INTO effects VALUES ($1)").bind(delivery.key());
    effect.execute(&mut *transaction).await.unwrap();
    Queue::default()
        .join(&mut transaction)
        .acknowledge(&delivery)
        .await?;
    transaction.commit().await.unwrap();
    Ok(())
}

async fn next_deliveries(mailbox: &mut Mailbox<Delivery>) -> Vec<Delivery> {
    let (mut scheduler, mut deliveries) = (Scheduler::new(), Vec::new());
    for _ in 0..12_000 {
        mailbox.apply(&mut scheduler);
        scheduler.run_tick(|_, fired| deliveries.push(fired.event));
        if !deliveries.is_empty() {
            return deliveries;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("nothing was delivered");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn writes_commit_or_roll_back_with_the_transaction() {
    let ((pool, mut store), queue) = (database().await, Queue::default());
    for commits in [false, true] {
        let (pool, joining) = (pool.clone(), queue.clone());
        // In a task, which needs the futures to be `Send`.
        let write = tokio::spawn(async move {
            let mut transaction = pool.begin().await.unwrap();
            let mut joined = joining.join(&mut transaction);
            let siege = Repeat::cron("0 20 * * MON#1", "Europe/Berlin")?;
            let siege = Deadline::repeating("siege", siege).payload([0, 255]);
            assert_eq!(joined.put(&siege, IfExists::Keep).await?, Put::Added);
            assert_eq!(
                joined.put(&siege, IfExists::ReplaceIfChanged).await?,
                Put::Kept
            );
            assert_eq!(joined.put(&siege, IfExists::Replace).await?, Put::Replaced);
            let refused = joined.put(&due_now(""), IfExists::Keep).await;
            assert!(matches!(refused, Err(Error::Invalid(_))));

            let many = Vec::from_iter((0..2_500).map(|key| due_now(format!("'{key}"))));
            assert_eq!(joined.put_all(&many, IfExists::Keep).await?, 2_500);
            assert!(joined.cancel("'7").await? && !joined.cancel("'7").await?);
            assert_eq!(joined.acknowledge_all(&[]).await?, 0);
            match commits {
                true => transaction.commit().await.unwrap(),
                false => transaction.rollback().await.unwrap(),
            }
            Ok::<_, Error>(())
        });
        write.await.unwrap().unwrap();
        let stored = queue.list(&mut store, "", 10_000).unwrap();
        assert_eq!(stored.len(), if commits { 2_500 } else { 0 });
    }

    let claimed = queue.claim(&mut store, 10_000).unwrap();
    let mut transaction = pool.begin().await.unwrap();
    assert_eq!(
        queue
            .join(&mut transaction)
            .acknowledge_all(&claimed)
            .await
            .unwrap(),
        2_499
    );
    transaction.commit().await.unwrap();
    let [siege] = queue.list(&mut store, "", 10).unwrap().try_into().unwrap();
    assert_eq!(siege.payload, [0, 255]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn each_effect_is_applied_once_though_two_tasks_race_for_it() {
    let ((pool, mut store), queue) = (database().await, Queue::default());
    let keys = Vec::from_iter((100..300).map(|key| key.to_string()));
    let deadlines = Vec::from_iter(keys.iter().map(due_now));
    queue
        .put_all(&mut store, &deadlines, IfExists::Keep)
        .unwrap();
    let mut mailbox = Mailbox::new();
    let _worker = Worker::spawn(store, queue, mailbox.sender(), |it| it).unwrap();

    let mut tasks = Vec::new();
    while tasks.len() < keys.len() {
        for delivery in next_deliveries(&mut mailbox).await {
            tasks.push([(); 2].map(|()| tokio::spawn(apply(pool.clone(), delivery.clone()))));
        }
    }
    for [one, other] in tasks {
        let results = (one.await.unwrap(), other.await.unwrap());
        assert!(
            matches!(
                results,
                (Ok(()), Err(Error::Stale)) | (Err(Error::Stale), Ok(()))
            ),
            "{results:?}"
        );
    }
    assert_eq!(effects(&pool).await, keys);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_slow_transaction_does_not_hold_up_the_worker() {
    let (pool, store) = database().await;
    let queue = Queue::default().lease(Duration::from_secs(3)).unwrap();
    let mut mailbox = Mailbox::new();
    let worker = Worker::spawn(store, queue.clone(), mailbox.sender(), |it| it).unwrap();
    let mut deliveries = Vec::new();
    for key in ["slow", "held"] {
        worker.put(due_now(key), IfExists::Keep).await.unwrap();
        deliveries.extend(next_deliveries(&mut mailbox).await);
    }
    let mut transaction = pool.begin().await.unwrap();
    queue
        .join(&mut transaction)
        .acknowledge(&deliveries[0])
        .await
        .unwrap();

    // A worker that waited for that row could renew nothing, and would answer with an outage.
    let held = async || {
        worker
            .run(|queue, store| queue.get(store, "held"))
            .await
            .unwrap()
    };
    let before = held().await;
    while held().await == before {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    transaction.rollback().await.unwrap();
    assert!(!deliveries[0].is_stale());
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_failure_of_the_database_is_sqlxs_own_error() {
    let (pool, _store) = database().await;
    let mut transaction = pool.begin_with("BEGIN READ ONLY").await.unwrap();
    let refused = Queue::default().join(&mut transaction).cancel("ban").await;
    let Err(Error::Database(cause)) = refused else {
        panic!("{refused:?}");
    };
    assert!(cause.is::<sqlx::Error>());
    assert_eq!(
        Error::Database(cause)
            .to_string()
            .matches("read-only")
            .count(),
        1
    );
}
