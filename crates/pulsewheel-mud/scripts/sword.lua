-- The humming sword.

---@param sword integer
function onSpec(sword)
    if math.random(60) == 1 then
        echo(sword, "A sword hums softly.")
    end
end

---@param sword integer
---@param foe integer
function onFight(sword, foe)
    if math.random(4) == 1 then
        echo(sword, "The sword shrieks, and bites again.")
        hurt(foe, 3)
    end
end

---@param sword integer
function onArea(sword)
    if hour() == 0 then
        echo(sword, "A sword glows for a moment.")
    end
end

---@param sword integer
function hourly(sword)
    echo(sword, "A sword changes its tune.")
end
