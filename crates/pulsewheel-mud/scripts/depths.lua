-- A room under the lake.

---@param room integer
function onSpec(room)
    if math.random(10) == 1 then
        echo(room, "A shadow glides past.")
    end
end

---@param room integer
function onDiveUpdate(room)
    echo(room, "Bubbles rise around you.")
end
