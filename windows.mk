# Cross-builds Warpline's native parts for Windows x86-64, with MinGW. packaging/windows adds the rest.
OUT := target/windows/warpline
INCLUDE := target/windows/include
CC := x86_64-w64-mingw32-gcc

CFLAGS := -std=gnu11 -D_WIN32_WINNT=0x0a00 -D__USE_MINGW_ANSI_STDIO -DWIN32_LEAN_AND_MEAN -O2 -Wall -Wextra -Wshadow \
	$(WERROR) -Iagent -isystem $(INCLUDE) -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux \
	-fno-strict-aliasing
LINK := -s -static-libgcc -Wl,--no-insert-timestamp
LINUX_ONLY := agent/opencl/driver_stub.c agent/stacks/eh_frame.c agent/collectives/mpi.c agent/test/% \
	$(wildcard agent/*/linux_*)
AGENT_SOURCES := $(filter-out $(LINUX_ONLY),$(wildcard agent/*.c agent/*/*.c))
AGENT_OBJECTS := $(AGENT_SOURCES:%.c=target/windows/objects/%.o)

.PHONY: all flags
all: $(OUT)/bin/warpline.exe $(OUT)/bin/nvprof.exe $(OUT)/lib/warpline.dll $(OUT)/lib/warpline-probe.exe \
	$(OUT)/lib/warpline-demo.exe

# For the linter.
flags: | $(INCLUDE)/CL
	@echo --target=x86_64-w64-mingw32 $(CFLAGS)

# OpenCL's headers alone: the rest of that folder is Linux's.
$(INCLUDE)/CL:
	@mkdir -p $(@D)
	ln -sfn /usr/include/CL $@

target/windows/objects/%.o: %.c $(wildcard agent/*.h agent/*/*.h agent/*/*.def api/c/*.h) | $(INCLUDE)/CL
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c $< -o $@

$(OUT)/lib/warpline.dll: $(AGENT_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(LINK) -shared $^ -lntdll -lsynchronization -o $@

$(OUT)/bin/warpline.exe: $(wildcard launcher/windows/*)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LINK) -municode launcher/windows/*.c -o $@

$(OUT)/bin/nvprof.exe: $(OUT)/bin/warpline.exe
	cp $< $@

$(OUT)/lib/warpline-probe.exe: $(wildcard probe/*) | $(INCLUDE)/CL
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LINK) -Wno-deprecated-declarations probe/probe.c -o $@

# As on Linux, only demo.c has lines. Windows reads them from a .pdb, which GCC does not write.
$(OUT)/lib/warpline-demo.exe: $(wildcard workloads/demo/* probe/*.h) | $(INCLUDE)/CL
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LINK) -shared workloads/demo/cuda.c workloads/demo/opencl.c -o $(@D)/demo-devices.dll \
		-Wl,--out-implib,target/windows/demo-devices.a
	clang-15 --target=x86_64-w64-mingw32 $(CFLAGS) -fno-inline -g -gcodeview -fdebug-compilation-dir=. -fuse-ld=lld-15 \
		-L$(dir $(shell $(CC) -print-libgcc-file-name)) -Wl,--no-insert-timestamp,--pdb=$(@:.exe=.pdb) \
		-Wl,-Xlink=-pdbsourcepath:.,-Xlink=-pdbaltpath:warpline-demo.pdb workloads/demo/demo.c \
		target/windows/demo-devices.a -o $@
