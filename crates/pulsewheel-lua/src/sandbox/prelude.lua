-- Makes Lua's libraries safe for a script, by removing or wrapping what the hook cannot bound.
-- It is loaded without line numbers, so that errors name the script's line.

---@class Natives
---@field metatables table<table, boolean> every metatable that has been set
---@field is_timed boolean whether a call has only a share of a tick
---@field charge fun(instructions: number) fails once the call is stopped
---@field caught fun(error: any): any fails if the error is a limit
---@field refuse fun(why: string) raises an error at the script's line
---@field locate fun(error: string): string for a message handler: puts back a line that we hid
---@field note_line fun() for a message handler: remembers where the error was raised
---@field search fun(name: string, text: any, pattern: any, start: any, extra: any, count: any)
---@field log fun(line: string)
---@field wait fun(name: any, timeout: any) arms the timer that resumes the running call
---@field received fun(): any the value of the signal that has resumed the running call, if one has
---@field checkpoint fun(): boolean whether the running call must yield, and its timer is armed
local natives = ...
local charge, caught, refuse, search = natives.charge, natives.caught, natives.refuse, natives.search
local metatables = natives.metatables
local error, getmetatable, rawget, select = error, getmetatable, rawget, select
local rawequal, tostring, type, xpcall = rawequal, tostring, type, xpcall
local huge, tointeger = math.huge, math.tointeger

-- The originals. Called as fields, they keep their names in error messages.
local raw = { collectgarbage = collectgarbage, setmetatable = setmetatable }
raw.randomseed, raw.random = math.randomseed, math.random
for _, library in ipairs({ coroutine, string, table }) do
  for name, original in pairs(library) do
    raw[name] = original
  end
end

for _, name in ipairs({ "dofile", "load", "loadfile", "warn" }) do
  _G[name] = nil
end
string.dump = nil
-- Scripts can give strings a `__close` too.
metatables[getmetatable("")] = true

function _G.collectgarbage(option)
  if option ~= "count" then
    refuse('only collectgarbage("count") is available')
  end
  return raw.collectgarbage("count")
end

function _G.setmetatable(object, ...)
  local metatable = ...
  if type(metatable) == "table" then
    -- No hook runs in a finalizer. Lua ignores a `__gc` that is added later.
    if rawget(metatable, "__gc") ~= nil then
      refuse("__gc is not available")
    end
    metatables[metatable] = true
  end
  return raw.setmetatable(object, ...)
end

function _G.print(...)
  local words = { ... }
  for index = 1, select("#", ...) do
    words[index] = raw.sub(tostring(words[index]), 1, 1024)
  end
  natives.log(raw.concat(words, " "))
end

-- With no seed, Lua would take one from the time.
function math.randomseed(...)
  if select("#", ...) == 0 then
    return raw.randomseed(raw.random(0), raw.random(0))
  end
  return raw.randomseed(...)
end

-- The coroutines that the script has made.
---@type table<thread, boolean>
local own = raw.setmetatable({}, { __mode = "k" })

-- Errors

local NOT_YIELDABLE = " inside a function that a library calls, as sort and gsub do, or in a clean-up"

-- The message handlers. They run where the error is raised, and call nothing of the script's.
local function located(problem)
  if problem == "attempt to yield across a C-call boundary" and not own[raw.running()] then
    return natives.locate("cannot sleep" .. NOT_YIELDABLE)
  elseif type(problem) == "string" then
    return natives.locate(problem)
  end
  return problem
end

local function noted(problem)
  natives.note_line()
  return located(problem)
end

local function screened(ok, ...)
  if ok then
    return true, ...
  end
  return false, caught((...))
end

local function unwrapped(ok, ...)
  if ok then
    return ...
  end
  error((...), 0)
end

local function handled(handler, ok, ...)
  if ok then
    return true, ...
  end
  local _, result = screened(xpcall(handler, located, caught((...))))
  return false, result
end

local function expect(kind, value, position, name)
  if type(value) ~= kind then
    refuse(raw.format("bad argument #%d to '%s' (%s expected, got %s)", position, name, kind, type(value)))
  end
end

function _G.pcall(body, ...)
  return screened(xpcall(body, located, ...))
end

-- The handler runs after unwinding: Lua would run it with hooks off for an error from the hook.
function _G.xpcall(body, handler, ...)
  expect("function", handler, 2, "xpcall")
  return handled(handler, xpcall(body, located, ...))
end

-- Coroutines. A script may drive those that it made, but not the ones that its calls run in.

-- How many are being resumed or closed. A call that is stopped may leave it too high.
local entered = 0

local function expect_own(thread, name)
  expect("thread", thread, 1, name)
  if not own[thread] then
    refuse("cannot " .. name .. " a coroutine that the script did not create")
  end
end

local function create(body)
  expect("function", body, 1, "create")
  -- One that dies in the hook has hooks off for good, so it must leave nothing to close.
  local thread = raw.create(function(...)
    return unwrapped(xpcall(body, located, ...))
  end)
  own[thread] = true
  return thread
end

-- Each coroutine counts to the next hook by itself, and may stop short of it.
local function returned(...)
  entered = entered - 1
  charge(50)
  return screened(...)
end

local function resume(thread, ...)
  expect_own(thread, "resume")
  charge(50)
  entered = entered + 1
  return returned(raw.resume(thread, ...))
end

coroutine.create, coroutine.resume = create, resume

function coroutine.wrap(body)
  local thread = create(body)
  return function(...)
    return unwrapped(resume(thread, ...))
  end
end

function coroutine.close(thread)
  expect_own(thread, "close")
  charge(50)
  entered = entered + 1
  return returned(raw.close(thread))
end

function coroutine.yield(...)
  if not own[raw.running()] then
    refuse("attempt to yield from outside a coroutine; use sleep")
  end
  return raw.yield(...)
end

function coroutine.isyieldable(thread)
  thread = thread or raw.running()
  return raw.isyieldable(thread) and own[thread] == true
end

-- Sleeping

local yield = raw.yield

local function expect_call(verb)
  if own[raw.running()] then
    refuse("cannot " .. verb .. " inside the script's own coroutine")
  elseif not raw.isyieldable() then
    refuse("cannot " .. verb .. NOT_YIELDABLE)
  end
end

-- Every instruction here counts. The engine checks the number, and `located` words Lua's refusal.
function _G.sleep(pulses)
  if entered > 0 then
    expect_call("sleep")
  end
  local refusal = yield(0, pulses)
  if refusal then
    refuse(refusal)
  end
end

function _G.wait(name, timeout)
  expect_call("wait")
  natives.wait(name, timeout)
  yield()
  return natives.received()
end

function _G.checkpoint()
  expect_call("checkpoint")
  if natives.checkpoint() then
    yield()
  end
end

-- Closes what a call has left.
local function close(thread)
  entered = entered + 1
  local ok, problem = raw.close(thread)
  entered = entered - 1
  return ok, problem
end

-- Yields with `values` to be closed, the first of them first.
local function hold(values, count)
  if count > 0 then
    local _ <close> = values[count]
    hold(values, count - 1)
  else
    yield()
  end
end

-- Strings

function string.find(text, pattern, start, plain)
  search("find", text, pattern, start, plain)
  return raw.find(text, pattern, start, plain)
end

function string.match(text, pattern, start)
  search("match", text, pattern, start)
  return raw.match(text, pattern, start)
end

function string.gmatch(text, pattern, start)
  search("gmatch", text, pattern, start)
  -- Lua's own would repeat a last search that failed, for nothing, each time that it is called.
  local find_next, is_open = raw.gmatch(text, pattern, start), true
  local function found(...)
    is_open = ... ~= nil
    return ...
  end
  return function()
    if is_open then
      is_open = false
      return found(find_next())
    end
  end
end

function string.gsub(text, pattern, replacement, count)
  search("gsub", text, pattern, 1, replacement, count)
  return raw.gsub(text, pattern, replacement, count)
end

function string.rep(text, count, separator)
  charge((tointeger(count) or 0) / 4)
  return raw.rep(text, count, separator)
end

-- On a long string these take milliseconds, so the time is looked at after each.
if natives.is_timed then
  local LONG, raw_utf8 = 4096, { len = utf8.len }

  local function timed(text)
    if #text > LONG then
      charge(0)
    end
    return text
  end

  function string.format(...)
    return timed(raw.format(...))
  end

  function string.lower(...)
    return timed(raw.lower(...))
  end

  function string.upper(...)
    return timed(raw.upper(...))
  end

  function string.reverse(...)
    return timed(raw.reverse(...))
  end

  function utf8.len(text, ...)
    return raw_utf8.len(type(text) == "string" and timed(text) or text, ...)
  end
end

-- Tables. A plain one pays for its range first. Any other is reached through Lua functions, which
-- the hook counts, since `__len` may answer differently each time.

local function metered(list, first, last)
  if getmetatable(list) == nil then
    if type(list) == "table" then
      first, last = tointeger(first or 1), tointeger(last or #list)
      if first and last and first < last then
        -- The difference is negative if it wraps round.
        local span = last - first
        if span < 0 or span > 16 then
          charge(span < 0 and huge or span / 4)
        end
      end
    end
    return list
  end
  return raw.setmetatable({}, {
    __index = function(_, key)
      return list[key]
    end,
    __newindex = function(_, key, value)
      list[key] = value
    end,
    __len = function()
      return #list
    end,
  })
end

function table.insert(list, ...)
  if select("#", ...) == 2 then
    list = metered(list, (...))
  end
  return raw.insert(list, ...)
end

function table.remove(list, position)
  return raw.remove(position and metered(list, position) or list, position)
end

function table.concat(list, separator, first, last)
  return raw.concat(metered(list, first, last), separator, first, last)
end

function table.unpack(list, first, last)
  expect("table", list, 1, "unpack")
  return raw.unpack(metered(list, first, last), first, last)
end

function table.move(source, first, last, to, target)
  local from = metered(source, first, last)
  if target == nil or rawequal(source, target) then
    raw.move(from, first, last, to)
    return source
  end
  raw.move(from, first, last, to, metered(target, 0, 0))
  return target
end

-- Each comparison is a Lua function, so that the hook runs.
function table.sort(list, before)
  if before == nil then
    return raw.sort(list, function(left, right)
      return left < right
    end)
  end
  expect("function", before, 2, "sort")
  return raw.sort(list, function(left, right)
    return before(left, right)
  end)
end

return {
  xpcall = xpcall,
  resume = raw.resume,
  randomseed = raw.randomseed,
  noted = noted,
  close = close,
  hold = hold,
}
