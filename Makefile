# Builds a runnable Warpline in target/warpline. `./warpline` calls this; JAVA_HOME must be a JDK 25.
OUT := target/warpline
SANITIZE ?=
NATIVE ?= $(OUT)

CFLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -g -Wall -Wextra -Wshadow $(WERROR) $(SANITIZE)
AGENT_FLAGS := -Iagent -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux -fPIC -fvisibility=hidden \
	-fno-strict-aliasing -flto=auto -pthread
AGENT_SOURCES := $(filter-out agent/opencl/driver_stub.c agent/test/% $(wildcard agent/*/windows_*), \
	$(wildcard agent/*.c agent/*/*.c))
AGENT_HEADERS := $(wildcard agent/*.h agent/*/*.h agent/*/*.def api/c/*.h)
JAVA_SOURCES := pom.xml $(shell find src/main)
UI_SOURCES := $(shell find ui/src) src/main/resources/dev/warpline/view/icon.svg
API_CLASS := target/api/dev/warpline/api/Warpline.class
RECORDS := target/generated-records/dev/warpline/capture/decode/Records.java
DATA := $(shell find hooks -type f -not -name '*.pyc')

.PHONY: all native flags sources
all: $(OUT)/lib/warpline.aot native
native: $(NATIVE)/bin/warpline $(NATIVE)/lib/libwarpline.so $(NATIVE)/lib/libwarpline-opencl.so \
	$(NATIVE)/lib/warpline-demo $(NATIVE)/lib/warpline-probe $(NATIVE)/lib/api/warpline-api.jar $(RECORDS)

# For the linter, and the tests that build their own agent.
flags:
	@echo $(CFLAGS) $(filter-out -flto=auto,$(AGENT_FLAGS))
sources:
	@echo $(AGENT_SOURCES)

$(NATIVE)/bin/warpline: $(wildcard launcher/*.[ch])
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) launcher/*.c -o $@
	ln -sf warpline $(@D)/nvprof

# Never unloaded: its threads and exit handlers outlive any dlclose.
$(NATIVE)/lib/libwarpline.so: $(AGENT_SOURCES) $(AGENT_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(AGENT_FLAGS) -shared -Wl,-z,nodelete,-z,now,-Bsymbolic,-soname,libwarpline.so $(AGENT_SOURCES) \
		-ldl -o $@

$(NATIVE)/lib/libwarpline-opencl.so: agent/opencl/driver_stub.c $(NATIVE)/lib/libwarpline.so
	$(CC) $(CFLAGS) $(AGENT_FLAGS) -shared $^ -Wl,-rpath,'$$ORIGIN' -o $@

# The demo's glue is a library with no debug information, so that its costs fall on the lines of demo.c.
$(NATIVE)/lib/warpline-demo: $(wildcard workloads/demo/* probe/*.h)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -g0 -fPIC -shared -Wl,-soname,libdemo-devices.so workloads/demo/cuda.c workloads/demo/opencl.c \
		-ldl -o $(@D)/libdemo-devices.so
	$(CC) $(CFLAGS) workloads/demo/demo.c -L$(@D) -ldemo-devices -Wl,-rpath,'$$ORIGIN' -o $@

$(NATIVE)/lib/warpline-probe: probe/probe.c $(wildcard probe/*.h)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -Wno-deprecated-declarations $< -ldl -o $@

# The libraries that programs call.
$(API_CLASS): api/java/dev/warpline/api/Warpline.java
	$(JAVA_HOME)/bin/javac --release 8 -Xlint:all,-options -d target/api $<

$(NATIVE)/lib/api/warpline-api.jar: $(API_CLASS) $(shell find api -type f -not -name '*.pyc')
	rm -rf $(@D) && mkdir -p $(@D) && cp -r api/c api/lua api/python $(@D)
	cd target/api && zip -qr "$(abspath $@)" .

# Only what the build needs. `./check` adds the linters.
ui/node_modules/.package-lock.json: ui/package-lock.json
	cd ui && npm ci --silent --omit=dev

target/ui/viewer.js: ui/node_modules/.package-lock.json ui/package.json $(UI_SOURCES)
	cd ui && npm run --silent build
	@touch $@

$(RECORDS): agent/records/GenerateRecords.java agent/records/records.def
	@mkdir -p $(@D)
	$(JAVA_HOME)/bin/java -XX:TieredStopAtLevel=1 $^ $@

target/warpline.jar: $(JAVA_SOURCES) $(RECORDS) $(API_CLASS) target/ui/viewer.js
	mvn -q -B -Dmaven.test.skip package
	@touch $@

$(OUT)/lib/warpline.jar: target/warpline.jar $(DATA) packaging/lay-out packaging/Reversion.java
	packaging/lay-out $(OUT)

$(OUT)/lib/warpline.aot: $(OUT)/lib/warpline.jar $(OUT)/bin/warpline packaging/warm-up | native
	packaging/warm-up $@ "$(abspath $(OUT))" "$(abspath testdata/traces/warpline-1-cuda.warpline)"

# For the packages.
$(OUT)/share: $(OUT)/lib/warpline.jar $(OUT)/bin/warpline packaging/share $(wildcard packaging/licenses/*)
	packaging/share $(OUT)
