//! Carries what was changed in one copy of a table over to another.

use mlua::{Table, Value};

/// Does to `target` what turned `before` into `after`, key by key, but for the keys that have been
/// changed there too. It writes raw.
pub(crate) fn apply_changes(before: &Table, after: &Table, target: &Table) -> mlua::Result<()> {
    let change = |key: Value, old: Value, new: Value| match (old, new, target.raw_get(&key)?) {
        (Value::Table(old), Value::Table(new), Value::Table(target)) => {
            apply_changes(&old, &new, &target)
        }
        (Value::Table(_), Value::Table(_), _) => Ok(()),
        (old, new, present) if old != new && is_unchanged(&old, &present)? => {
            target.raw_set(key, new)
        }
        _ => Ok(()),
    };
    before.for_each(|key: Value, old: Value| match after.raw_get(&key)? {
        Value::Nil => change(key, old, Value::Nil),
        _ => Ok(()),
    })?;
    after.for_each(|key: Value, new: Value| change(key.clone(), before.raw_get(key)?, new))
}

/// It goes no deeper than `old`, which has no cycles.
fn is_unchanged(old: &Value, present: &Value) -> mlua::Result<bool> {
    let (Value::Table(old), Value::Table(present)) = (old, present) else {
        return Ok(old == present);
    };
    let mut is_same =
        old.pairs::<Value, Value>().count() == present.pairs::<Value, Value>().count();
    old.for_each(|key: Value, value: Value| {
        is_same = is_same && is_unchanged(&value, &present.raw_get(key)?)?;
        Ok(())
    })?;
    Ok(is_same)
}
