-- Warpline for Lua 5.1 to 5.4 and LuaJIT. It all works with nothing recording.
local warpline = {}

local home = os.getenv("WARPLINE_AGENT_HOME")
    or debug.getinfo(1, "S").source:match("^@(.*)[/\\]lib[/\\]api[/\\]lua[/\\]warpline%.lua$")
    or os.getenv("WARPLINE_HOME")

local agent = package.config:sub(1, 1) == "\\" and "\\lib\\warpline.dll" or "/lib/libwarpline.so"

local function native(name)
    return home and package.loadlib(home .. agent, "warpline_lua_api_" .. name)
end

local function nothing() end

local is_recorded = os.getenv("WARPLINE_AGENT_CAPTURE") ~= nil
-- push(name) and pop() begin and end a range. With --profile-from-start off, start() and stop() switch recording.
for _, name in ipairs({ "push", "pop", "start", "stop" }) do
    warpline[name] = is_recorded and native(name) or nothing
end

local function leave(succeeded, ...)
    warpline.pop()
    if not succeeded then
        error((...), 0)
    end
    return ...
end

-- Calls work(...) inside a range, and returns what it returns.
function warpline.range(name, work, ...)
    if not is_recorded then
        return work(...)
    end
    warpline.push(name)
    return leave(pcall(work, ...))
end

-- Applies the settings files, then these: { launch_blocking = true, env = { NAME = "value" } }.
-- Call it before CUDA or OpenCL starts.
function warpline.configure(settings)
    local words = {}
    for key, value in pairs(settings or {}) do
        if key == "env" then
            for name, text in pairs(value) do
                words[#words + 1] = "env." .. name .. "=" .. tostring(text == true and 1 or text or 0)
            end
        else
            words[#words + 1] = key .. "=" .. tostring(value)
        end
    end
    local configure = native("configure")
    if not configure then
        error("warpline: its installation was not found. Set WARPLINE_HOME to the folder that holds bin/warpline.", 2)
    end
    local failure = configure(home, (table.unpack or unpack)(words))
    if failure then
        error(failure, 2)
    end
end

return warpline
