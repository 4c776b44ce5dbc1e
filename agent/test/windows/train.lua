-- Applies a setting, works until the test gives the word, and launches kernels on the stand-in for CUPTI.
local warpline = require "warpline"

local function compute()
    local sum = 0
    while not io.open("go") do
        for i = 1, 2000000 do
            sum = sum + i % 7
        end
    end
    return sum
end

warpline.configure({ env = { WORDS = 'a "b"' } })
package.loadlib(".\\nvcuda.dll", "start_cuda")()
local launch = package.loadlib(".\\nvcuda.dll", "launch")
compute()
warpline.range("steps", function()
    for _ = 1, 200 do
        launch() -- the launch
    end
end)
print(os.getenv("WORDS"))
