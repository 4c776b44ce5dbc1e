// spin.h through Lua's C API.
#include "spin.h"

#include <lauxlib.h>

static int launch(lua_State *lua) {
    spin_launch((int)luaL_checkinteger(lua, 1));
    return 0;
}

static int wait(lua_State *lua) {
    (void)lua;
    spin_wait();
    return 0;
}

static int clock(lua_State *lua) {
    lua_pushnumber(lua, spin_clock());
    return 1;
}

static int compute(lua_State *lua) {
    spin_compute(luaL_checknumber(lua, 1));
    return 0;
}

int luaopen_libspin(lua_State *lua) {
    static const luaL_Reg FUNCTIONS[] = {
        {"spin_launch", launch}, {"spin_wait", wait}, {"spin_clock", clock}, {"spin_compute", compute}, {NULL, NULL}};
    spin_open();
    lua_newtable(lua);
    luaL_register(lua, NULL, FUNCTIONS);
    return 1;
}
