//! Keeps `__close` methods from running while a stopped call unwinds.
//!
//! They could not be stopped in turn: mlua's hook closes the running function's variables while
//! hooks are off. So each value is only listed, to be closed later under limits of its own.

use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};
use parking_lot::Mutex;

use super::memory::set_limit;

pub(super) struct Closers {
    /// Every metatable that the script has set, as weak keys.
    pub(super) metatables: Table,
    stand_in: Function,
    disarmed: Arc<Mutex<Option<Disarmed>>>,
}

struct Disarmed {
    /// The real method of each metatable.
    methods: Table,
    unclosed: Table,
}

impl Closers {
    pub(super) fn new(lua: &Lua) -> mlua::Result<Closers> {
        let metatables = lua.create_table()?;
        metatables.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
        let disarmed = Arc::<Mutex<Option<Disarmed>>>::default();
        let list = Arc::clone(&disarmed);
        let stand_in = lua.create_function(move |_, value: Value| {
            (list.lock().as_ref()).map_or(Ok(()), |list| list.unclosed.raw_push(value))
        })?;
        Ok(Closers {
            metatables,
            stand_in,
            disarmed,
        })
    }

    pub(super) fn disarm(&self, lua: &Lua) -> mlua::Result<()> {
        let mut disarmed = self.disarmed.lock();
        if disarmed.is_some() {
            return Ok(());
        }
        // This must not fail for want of memory. The end of the call puts the limit back.
        set_limit(lua, 0);
        let (methods, unclosed) = (lua.create_table()?, lua.create_table()?);
        let Disarmed { methods, .. } = disarmed.insert(Disarmed { methods, unclosed });
        self.metatables.for_each(|metatable: Table, _: bool| {
            let close: Value = metatable.raw_get("__close")?;
            if !close.is_nil() {
                methods.raw_set(&metatable, close)?;
                metatable.raw_set("__close", &self.stand_in)?;
            }
            Ok(())
        })
    }

    /// Returns the values that were passed over, if there were any.
    pub(super) fn rearm(&self) -> mlua::Result<Option<Table>> {
        let Some(Disarmed { methods, unclosed }) = self.disarmed.lock().take() else {
            return Ok(None);
        };
        methods.for_each(|metatable: Table, close: Value| metatable.raw_set("__close", close))?;
        Ok(Some(unclosed).filter(|values| values.raw_len() > 0))
    }
}
