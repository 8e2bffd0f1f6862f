---@meta
-- What the server's scripts can call, for editors and for lua-language-server.

---@class Timer

---@type table
saved = {}

---@param pulses integer
function sleep(pulses) end

---@param pulses integer
---@param call fun()
---@return Timer
function after(pulses, call) end

---@param pulses integer
---@param call fun()
---@param options { overlap: boolean }?
---@return Timer
function every(pulses, call, options) end

---@param call fun()
---@return Timer
function spawn(call) end

---@param name string
---@param timeout integer?
---@return any value nil after a timeout
function wait(name, timeout) end

---@param name string
---@param value any
---@return integer woken
function signal(name, value) end

function checkpoint() end

---@param timer Timer?
---@return boolean was_pending
function cancel(timer) end

---@param thing integer
---@return string?
function name(thing) end

---@return integer
function hour() end

---@param thing integer
---@return integer[]
function players(thing) end

---@param thing integer
---@return integer[] rooms
function exits(thing) end

---@param thing integer
---@param text string
function echo(thing, text) end

---@param player integer
---@param text string
function tell(player, text) end

---@param character integer
---@param damage integer
function hurt(character, damage) end

---@param character integer
---@param pulses integer
function set_wait(character, pulses) end

---@param character integer
---@param pulses integer
function set_daze(character, pulses) end

---@param thing integer
---@param hours integer
function infect(thing, hours) end
