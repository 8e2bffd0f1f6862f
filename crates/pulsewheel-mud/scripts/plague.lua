-- The room affect. Its triggers also get the game hours that it has left.

---@param room integer
function onSpec(room)
    for _, player in ipairs(players(room)) do
        tell(player, "You cough.")
        hurt(player, 1)
    end
end

-- It weakens as it spreads, so it dies out.
---@param room integer
---@param hours integer
function onUpdate(room, hours)
    local neighbours = exits(room)
    infect(neighbours[math.random(#neighbours)], hours - 1)
end
