-- A room under the lake.

-- This runs only while a player is here. `onSpec` and `onDiveUpdate` would run in
-- every such room of the world, where there is mostly nobody to hear an echo.
---@param room integer
function onOccupied(room)
    if math.random(10) == 1 then
        echo(room, "A shadow glides past.")
    end
    echo(room, "Bubbles rise around you.")
end
