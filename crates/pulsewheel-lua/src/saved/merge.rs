//! Carries what was changed in one copy of a table over to another.

use mlua::{Table, Value};

/// Does to `target` what turned `before` into `after`, key by key. It writes raw.
pub(crate) fn apply_changes(before: &Table, after: &Table, target: &Table) -> mlua::Result<()> {
    before.for_each(|key: Value, _: Value| match after.raw_get(&key)? {
        Value::Nil => target.raw_set(key, Value::Nil),
        _ => Ok(()),
    })?;
    after.for_each(
        |key: Value, new: Value| match (before.raw_get(&key)?, new) {
            (Value::Table(old), Value::Table(new)) => match target.raw_get(key)? {
                Value::Table(target) => apply_changes(&old, &new, &target),
                _ => Ok(()),
            },
            (old, new) if old == new => Ok(()),
            (_, new) => target.raw_set(key, new),
        },
    )
}
