//! Putting and cancelling deadlines.

use std::collections::BTreeMap;
use std::slice;

use super::{FRESH_RUN, Queue, runs};
use crate::join::{Driver, at_once};
use crate::store::{Action, Value, atomically};
use crate::time::Micros;
use crate::{Connection, Deadline, Error, IfExists, Put};

impl Queue {
    /// Stores a deadline, unless `if_exists` keeps an old one.
    pub fn put(
        &self,
        connection: &mut impl Connection,
        deadline: &Deadline,
        if_exists: IfExists,
    ) -> Result<Put, Error> {
        atomically(connection, |sql| {
            at_once(put(self, sql, deadline, if_exists))
        })
    }

    /// [`put`](Self::put) for many, all or none, and far quicker. Returns how many keys it stored.
    pub fn put_all(
        &self,
        connection: &mut impl Connection,
        deadlines: &[Deadline],
        if_exists: IfExists,
    ) -> Result<usize, Error> {
        atomically(connection, |sql| {
            at_once(put_all(self, sql, deadlines, if_exists))
        })
    }

    /// Removes a deadline in any state, and says whether there was one. A delivery that is already on
    /// its way still arrives, but its acknowledgement is stale.
    ///
    /// A repeat takes with it the runs that are listed apart from it, triggered or dead.
    pub fn cancel(&self, connection: &mut impl Connection, key: &str) -> Result<bool, Error> {
        atomically(connection, |sql| at_once(cancel(self, sql, key)))
    }
}

/// [`Queue::put`].
pub async fn put(
    queue: &Queue,
    sql: &mut impl Driver,
    deadline: &Deadline,
    if_exists: IfExists,
) -> Result<Put, Error> {
    let rows = rows(
        slice::from_ref(deadline),
        if_exists,
        queue.now_by(sql).await?,
    )?;
    // In two steps, as an upsert does not say which of its halves it did.
    Ok(if insert(queue, sql, &rows, IfExists::Keep).await? == 1 {
        Put::Added
    } else if if_exists != IfExists::Keep && insert(queue, sql, &rows, if_exists).await? == 1 {
        Put::Replaced
    } else {
        Put::Kept
    })
}

/// [`Queue::put_all`].
pub async fn put_all(
    queue: &Queue,
    sql: &mut impl Driver,
    deadlines: &[Deadline],
    if_exists: IfExists,
) -> Result<usize, Error> {
    let rows = rows(deadlines, if_exists, queue.now_by(sql).await?)?;
    insert(queue, sql, &rows, if_exists).await
}

/// [`Queue::cancel`].
pub async fn cancel(queue: &Queue, sql: &mut impl Driver, key: &str) -> Result<bool, Error> {
    let cancel = queue.batch(sql, Action::Delete { when: "TRUE" }, [(key, [])]);
    let (first_run, past_runs) = runs::keys_apart(key);
    let bounds = (&*first_run, [Value::Bytes(past_runs.as_bytes())]);
    let cancel_runs = queue.batch(sql, Action::DeleteRuns, [bounds]);
    Ok(sql.execute(&cancel).await? + sql.execute(&cancel_runs).await? > 0)
}

struct NewRow<'a> {
    deadline: &'a Deadline,
    due: Micros,
    repeat: Option<String>,
    /// A stored repeat that is due later than this is put right.
    latest_due: Option<Micros>,
}

/// One row for each key, as PostgreSQL demands.
fn rows(
    deadlines: &[Deadline],
    if_exists: IfExists,
    now: Micros,
) -> Result<Vec<NewRow<'_>>, Error> {
    let mut rows = BTreeMap::new();
    for deadline in deadlines {
        let due = deadline.first_due(now)?;
        if if_exists == IfExists::Keep && rows.contains_key(&deadline.key) {
            continue;
        }
        let row = NewRow {
            deadline,
            due,
            repeat: deadline.repeat.as_ref().map(ToString::to_string),
            latest_due: match if_exists {
                IfExists::ReplaceIfChanged => deadline.latest_due(due, now),
                _ => None,
            },
        };
        rows.insert(&deadline.key, row);
    }
    Ok(rows.into_values().collect())
}

async fn insert(
    queue: &Queue,
    sql: &mut impl Driver,
    rows: &[NewRow<'_>],
    if_exists: IfExists,
) -> Result<usize, Error> {
    let replace = format!(
        "UPDATE SET payload = excluded.payload, repeat = excluded.repeat, due = excluded.due,
         ready_at = excluded.ready_at, {FRESH_RUN}"
    );
    let on_conflict = match if_exists {
        IfExists::Keep => "NOTHING".into(),
        IfExists::Replace => replace,
        IfExists::ReplaceIfChanged => format!(
            "{replace} WHERE pulsewheel_deadlines.payload <> excluded.payload
             OR pulsewheel_deadlines.repeat IS DISTINCT FROM excluded.repeat"
        ),
    };
    let insert = Action::Insert {
        columns: "due, ready_at, payload, repeat",
        on_conflict: &on_conflict,
    };
    let values = rows.iter().map(|row| {
        let Deadline { key, payload, .. } = row.deadline;
        let (due, repeat) = (row.due.into(), Value::Text(row.repeat.as_deref()));
        (key.as_str(), [due, due, Value::Bytes(payload), repeat])
    });
    let insert = queue.batch(sql, insert, values);
    let insert = insert.readying(rows.iter().map(|row| row.due));
    let mut stored = sql.execute(&insert).await?;
    if if_exists == IfExists::ReplaceIfChanged && stored < rows.len() {
        stored += bring_back(queue, sql, rows).await?;
    }
    Ok(stored)
}

/// A repeat that ran while the clock was fast would otherwise wait for that time to come again.
async fn bring_back(
    queue: &Queue,
    sql: &mut impl Driver,
    rows: &[NewRow<'_>],
) -> Result<usize, Error> {
    let reset = Action::Update {
        set: &format!("due = $3, ready_at = $3, {FRESH_RUN}"),
        when: "due > $4",
    };
    let repeats = rows.iter().filter_map(|row| {
        let values = [row.due.into(), row.latest_due?.into()];
        Some((row.deadline.key.as_str(), values))
    });
    let reset = queue.batch(sql, reset, repeats);
    let reset = reset.readying(rows.iter().map(|row| row.due));
    let repeats = sql.execute(&reset).await?;
    if repeats > 0 {
        let key = (rows.len() == 1).then(|| tracing::field::debug(&rows[0].deadline.key));
        tracing::warn!(
            queue = ?queue.name, key, repeats,
            "a repeat was over two periods ahead, as a wrong clock leaves it; it starts afresh"
        );
    }
    Ok(repeats)
}
