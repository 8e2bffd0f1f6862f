-- Every player has this script.

local TIPS = {
    "Tip: `hold sword` before a fight, and `flee` if it goes badly.",
    "Tip: bread and water lie about the town.",
    "Tip: `auction ITEM` sells to the highest bidder.",
}

---@param player integer
function onSpec(player)
    if math.random(300) == 1 then
        tell(player, "You hear a bell, far away.")
    end
end

---@param player integer
function onArea(player)
    if hour() % 8 == 0 then
        tell(player, TIPS[hour() // 8 % #TIPS + 1])
    end
end
