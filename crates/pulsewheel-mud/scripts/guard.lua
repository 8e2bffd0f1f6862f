-- A town guard. `saved` outlasts reloads and restarts.

---@param guard integer
function onSpec(guard)
    if #players(guard) > 0 and math.random(15) == 1 then
        echo(guard, "The guard looks you up and down.")
        local culprit = wait("alarm", 8) -- if the guard dies meanwhile, this never wakes
        echo(guard, culprit and ("The guard mutters, \"So it is %s.\""):format(culprit) or "The guard nods.")
    end
end

---@param guard integer
---@param foe integer
function onFight(guard, foe)
    saved.alarms = (saved.alarms or 0) + 1
    echo(guard, ("The guard shouts, \"Help! It is %s!\" (alarm %d)"):format(name(foe), saved.alarms))
    signal("alarm", name(foe))
end

---@param guard integer
function onArea(guard)
    echo(guard, ("The guard calls, \"Hour %d, and all is well.\""):format(hour()))
end

---@param guard integer
function hourly(guard)
    echo(guard, "The watch changes.")
end
