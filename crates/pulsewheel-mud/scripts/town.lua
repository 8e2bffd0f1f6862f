-- A town, as an area. An area's messages go to its first room.

---@param town integer
function onUpdate(town)
    after(4, function()
        echo(town, ("The bells of %s ring."):format(name(town)))
    end)
end
