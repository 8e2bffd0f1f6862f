std = "lua54"

-- It exists to replace parts of the standard library.
files["crates/pulsewheel-lua/src"] = { globals = { "coroutine", "math", "string", "table", "utf8" } }

files["crates/pulsewheel-mud/scripts"] = {
  globals = { "saved", "onSpec", "postSpec", "onFight", "onArea", "onUpdate", "onDiveUpdate", "onOccupied", "hourly" },
  read_globals = {
    "sleep", "after", "every", "cancel", "spawn", "wait", "signal", "checkpoint",
    "name", "hour", "players", "exits", "echo", "tell", "hurt", "infect", "set_wait", "set_daze",
  },
}

-- Declarations only.
exclude_files = { "crates/pulsewheel-mud/api.d.lua" }
