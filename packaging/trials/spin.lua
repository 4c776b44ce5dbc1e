-- Spends a second of CPU time in one function.
local function spin()
    local sum = 0
    while os.clock() < 1 do
        sum = sum + #string.rep("x", 100000)
    end
    return sum
end

spin()
