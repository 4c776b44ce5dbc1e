package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import dev.warpline.trace.Counter;
import dev.warpline.trace.Device;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NVML and PyTorch's CUDA allocator need a GPU, so these stand in for them. */
class DeviceSamplerTest {
    @TempDir
    Path folder;

    @Test
    void readingsAreScaledAndWhatTheCardLacksIsLeftOut() {
        Sandbox sandbox = new Sandbox(folder);
        sandbox.write("nvml.c", """
                #include <string.h>
                int nvmlInit_v2(void) { return 0; }
                int nvmlDeviceGetHandleByUUID(const char *id, long *out) { *out = 42; return strcmp(id, "GPU-abc"); }
                int nvmlDeviceGetPowerUsage(long device, unsigned *out) { *out = 250000; return device != 42; }
                int nvmlDeviceGetClockInfo(long device, int clock, unsigned *out) { *out = 1000 * clock; return 0; }
                int nvmlDeviceGetFanSpeed(long device, unsigned *out) { return 3; }
                int nvmlDeviceGetMaxPcieLinkGeneration(long device, unsigned *out) { *out = 2; return 0; }
                int nvmlDeviceGetCurrPcieLinkWidth(long device, unsigned *out) { *out = 8; return 0; }
                int nvmlDeviceGetCurrentClocksThrottleReasons(long device, long *out) { *out = 4; return 0; }
                struct metric { int id, status; double value; char *names[3]; };
                struct request { int version, count; long *first, *second; struct metric metrics[]; };
                static long samples[2], made, taken;
                int nvmlGpmSampleAlloc(long **out) { *out = &samples[made++]; return 0; }
                int nvmlGpmSampleGet(long device, long *sample) { *sample = ++taken; return 0; }
                int nvmlGpmMetricsGet(struct request *request) {
                    for (struct metric *one = request->metrics; one < request->metrics + request->count; one++) {
                        one->status = one->id == 12;
                        one->value = one->id * (*request->second - *request->first);
                    }
                    return request->version != 1;
                }
                """);
        sandbox.run("cc", "-shared", "-fPIC", "nvml.c", "-o", "nvml.so").succeeded();
        Map<String, Double> seen = new HashMap<>();
        try (DeviceSampler sampler = new DeviceSampler(folder.resolve("nvml.so").toString())) {
            for (String uuid : new String[] {"other", "abc"}) {
                Device device = new Device();
                device.uuid = uuid;
                device.device = uuid.length();
                sampler.watch(device);
            }
            Sandbox.await(
                    () -> {
                        sampler.drainTo(row -> {
                            Counter reading = (Counter) row;
                            seen.put(reading.device + " " + reading.name, reading.value);
                        });
                        return seen.size() == 8;
                    },
                    "a reading");
        }

        assertThat(seen)
                .isEqualTo(Map.of(
                        "3 power_w",
                        250.0,
                        "3 sm_clock_mhz",
                        1000.0,
                        "3 memory_clock_mhz",
                        2000.0,
                        "3 pcie_bytes_per_second",
                        4e9,
                        "3 throttle_reasons",
                        4.0,
                        "3 sm_active_percent",
                        2.0,
                        "3 tensor_active_percent",
                        5.0,
                        "3 dram_active_percent",
                        10.0));
        assertThat(Nvml.open("libnot-installed.so")).isEmpty();
    }

    @Test
    void pyTorchsOwnFiguresReachTheMemoryReport() {
        Sandbox sandbox = new Sandbox(folder);
        sandbox.write("torch.py", """
                __version__ = "9.9"
                class cuda:
                    is_initialized = lambda: True
                    device_count = lambda: 1
                    memory_stats = lambda device: {
                        "allocated_bytes.all.peak": 6_000_000_000, "allocated_bytes.all.current": 5,
                        "reserved_bytes.all.peak": 7_000_000_000, "reserved_bytes.all.current": 9}
                """);
        Recorded run = sandbox.record("-q", Tools.PYTHON, "-c", "import torch");

        assertThat(run.report("memory").getFirst().cells())
                .containsEntry("peak_bytes", "6000000000")
                .containsEntry("unfreed_bytes", "5");
        assertThat(run.texts("SELECT value FROM settings WHERE name = 'torch'")).containsExactly("9.9");
        assertThat(run.number("SELECT count(*) FROM losses")).isZero();
    }
}
