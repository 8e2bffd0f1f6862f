//! One statement for many deadlines, each with values of its own. It is written as for one: `$1` is
//! the queue, `$2` the key, and `$3` on are the values. SQLite runs it for each, and PostgreSQL once,
//! on arrays.

use super::{Dialect, Value};
use crate::time::Micros;

/// With the largest payloads, a statement on arrays is 64 MiB.
const ROWS_PER_STATEMENT: usize = 1_000;

/// What a [`Batch`] does. A condition is beside that on the key.
#[derive(Clone, Copy)]
pub(crate) enum Action<'a> {
    Insert {
        /// Those that `$3` on go to.
        columns: &'a str,
        on_conflict: &'a str,
    },
    Update {
        set: &'a str,
        when: &'a str,
    },
    /// Of rows that this transaction has locked, which cannot move. `$3` is the row's
    /// [address](Dialect::row_address), which spares a lookup.
    UpdateLocked {
        set: &'a str,
    },
    Delete {
        when: &'a str,
    },
    /// Of the runs that are apart from one repeat, whose keys lie between `$2` and `$3`. Those with a
    /// further `@` are another repeat's.
    DeleteRuns,
    /// The keys of those that meet the condition.
    Find {
        when: &'a str,
    },
    /// For a transaction that goes on to change them in more than one batch.
    Lock,
}

/// A statement, and the rows that it is for.
#[derive(Debug)]
pub struct Batch<'a> {
    /// The statement, in the dialect that it was made for.
    pub text: String,
    /// Its first parameter.
    pub queue: &'a str,
    /// Row after row, each a key and its values.
    cells: Vec<Value<'a>>,
    width: usize,
    /// No row can be claimed sooner than this because of the batch.
    pub(crate) ready_from: Micros,
}

/// A parameter of a batch on PostgreSQL.
#[derive(Debug)]
pub enum Array<'a> {
    /// `BIGINT[]`
    Integers(Vec<Option<i64>>),
    /// `TEXT[]`
    Texts(Vec<Option<&'a str>>),
    /// `BYTEA[]`
    Bytes(Vec<&'a [u8]>),
}

impl<'a> Batch<'a> {
    pub(crate) fn new<const VALUES: usize>(
        dialect: Dialect,
        queue: &'a str,
        action: Action<'_>,
        rows: impl IntoIterator<Item = (&'a str, [Value<'a>; VALUES])>,
    ) -> Batch<'a> {
        let mut rows = Vec::from_iter(rows);
        // Rows are locked in this order, so that two batches cannot deadlock.
        rows.sort_by_key(|&(key, _)| key);
        let width = 1 + VALUES;
        let mut cells = Vec::with_capacity(rows.len() * width);
        for (key, values) in rows {
            cells.push(Value::Bytes(key.as_bytes()));
            cells.extend(values);
        }
        Batch {
            text: match dialect {
                Dialect::Sqlite => for_one_row(action, width),
                Dialect::Postgres => for_arrays(action, width),
            },
            queue,
            cells,
            width,
            ready_from: Micros::MAX,
        }
    }

    /// Says that it may give its rows these times as their `ready_at`.
    pub(crate) fn readying(self, times: impl IntoIterator<Item = Micros>) -> Batch<'a> {
        Batch {
            ready_from: times.into_iter().min().unwrap_or(Micros::MAX),
            ..self
        }
    }

    /// The parameters from `$2` on, for each run of the statement on SQLite.
    #[cfg(feature = "sqlite")]
    pub(super) fn rows(&self) -> impl Iterator<Item = &[Value<'a>]> {
        self.cells.chunks(self.width)
    }

    /// The parameters from `$2` on, for each run of the statement on PostgreSQL.
    pub fn arrays(&self) -> Vec<Vec<Array<'a>>> {
        let columns = |cells: &[Value<'a>]| {
            let column = |first| Array::of(cells[first..].iter().step_by(self.width));
            Vec::from_iter((0..self.width).map(column))
        };
        Vec::from_iter(
            self.cells
                .chunks(ROWS_PER_STATEMENT * self.width)
                .map(columns),
        )
    }
}

impl<'a> Array<'a> {
    fn of<'b>(column: impl Iterator<Item = &'b Value<'a>>) -> Array<'a>
    where
        'a: 'b,
    {
        let (mut integers, mut texts, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
        for value in column {
            match *value {
                Value::Integer(integer) => integers.push(integer),
                Value::Text(text) => texts.push(text),
                Value::Bytes(string) => bytes.push(string),
            }
        }
        match (&integers[..], &texts[..], &bytes[..]) {
            (_, [], []) => Array::Integers(integers),
            ([], _, []) => Array::Texts(texts),
            ([], [], _) => Array::Bytes(bytes),
            _ => unreachable!("a column of a batch has one type"),
        }
    }
}

/// `$2, $3, ...`, each as `write` makes it from its number.
fn each_parameter(width: usize, write: impl Fn(usize) -> String) -> String {
    Vec::from_iter((2..2 + width).map(write)).join(", ")
}

fn for_one_row(action: Action<'_>, width: usize) -> String {
    let row = "queue = $1 AND key = $2";
    match action {
        Action::Insert {
            columns,
            on_conflict,
        } => format!(
            "INSERT INTO pulsewheel_deadlines (queue, key, {columns}) VALUES ($1, {})
             ON CONFLICT (queue, key) DO {on_conflict}",
            each_parameter(width, |number| format!("${number}"))
        ),
        Action::Update { set, when } => {
            format!("UPDATE pulsewheel_deadlines SET {set} WHERE {row} AND {when}")
        }
        Action::UpdateLocked { set } => {
            format!("UPDATE pulsewheel_deadlines SET {set} WHERE rowid = $3")
        }
        Action::Delete { when } => {
            format!("DELETE FROM pulsewheel_deadlines WHERE {row} AND {when}")
        }
        Action::Find { when } => {
            format!("SELECT key FROM pulsewheel_deadlines WHERE {row} AND {when}")
        }
        Action::DeleteRuns => {
            "DELETE FROM pulsewheel_deadlines WHERE queue = $1 AND key > $2 AND key < $3
            AND apart = 1 AND instr(substr(key, length($2) + 1), X'40') = 0"
                .into()
        }
        Action::Lock => unreachable!("a transaction has the whole of SQLite locked"),
    }
}

/// A queue fills and empties faster than the planner's statistics follow. A planner that thinks it
/// empty will read all of it to find a few keys, so the join leaves only a lookup for each: it shows
/// neither the queue's name nor how many keys there are, and `= ANY` cannot be merged.
fn for_arrays(action: Action<'_>, width: usize) -> String {
    let arrays = each_parameter(width, |number| {
        format!("unnest((SELECT ${number})) AS v{number}")
    });
    let given = format!("(SELECT ARRAY[$1] AS queues, {arrays} OFFSET 0) AS given");
    let rows = format!("{given} WHERE queue = ANY (queues) AND key = v2");
    let named = |text: &str| text.replace('$', "v");
    match action {
        Action::Insert {
            columns,
            on_conflict,
        } => format!(
            "INSERT INTO pulsewheel_deadlines (queue, key, {columns}) SELECT $1, {arrays}
             ON CONFLICT (queue, key) DO {on_conflict}"
        ),
        Action::Update { set, when } => {
            let (set, when) = (named(set), named(when));
            format!("UPDATE pulsewheel_deadlines SET {set} FROM {rows} AND {when}")
        }
        // An address is unique only within a partition, so the key is compared too, but not looked up.
        Action::UpdateLocked { set } => {
            format!(
                "UPDATE pulsewheel_deadlines SET {} FROM {given} WHERE ctid = v3::tid
                 AND (queue, key) IS NOT DISTINCT FROM ($1, v2)",
                named(set)
            )
        }
        Action::Delete { when } => {
            format!(
                "DELETE FROM pulsewheel_deadlines USING {rows} AND {}",
                named(when)
            )
        }
        Action::Find { when } => {
            format!(
                "SELECT key FROM pulsewheel_deadlines, {rows} AND {}",
                named(when)
            )
        }
        Action::DeleteRuns => {
            "DELETE FROM pulsewheel_deadlines WHERE queue = $1 AND key > $2[1] AND key < $3[1]
            AND apart = 1 AND position('@' IN substr(key, length($2[1]) + 1)) = 0"
                .into()
        }
        Action::Lock => {
            format!("SELECT FROM pulsewheel_deadlines, {rows} FOR UPDATE OF pulsewheel_deadlines")
        }
    }
}
