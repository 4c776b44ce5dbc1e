-- Launches on one line, computes on a second and waits on a third. Prints its own times for the last two.
-- The argument is `api` or `ffi`: how C is called.
local spin
if arg[1] == "ffi" then
  local ffi = require("ffi")
  ffi.cdef("void spin_open(); void spin_launch(int); void spin_wait(); double spin_clock(); void spin_compute(double);")
  spin = ffi.load("./libspin.so")
  spin.spin_open()
else
  spin = require("libspin")
end

local computed, waited = 0, 0
local function round()
  spin.spin_launch(400000000) -- LAUNCH
  local start, x = spin.spin_clock(), 0
  for _ = 1, jit and 4e7 or 1e7 do x = x * 0.999 + 1 end spin.spin_compute(0.1) -- COMPUTE
  local middle = spin.spin_clock()
  spin.spin_wait() -- WAIT
  computed, waited = computed + middle - start, waited + spin.spin_clock() - middle
  return x
end

round()
assert(pcall(round))
coroutine.wrap(round)()

-- Hot enough for LuaJIT to compile.
for i = 1, 600 do
  if i % 3 == 0 then
    spin.spin_launch(1) -- THIRD
  else
    spin.spin_launch(2) -- REST
  end
end
spin.spin_wait()
print(computed .. " " .. waited)
