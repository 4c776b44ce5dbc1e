package dev.warpline.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.testing.Recorded;
import dev.warpline.testing.Sandbox;
import dev.warpline.testing.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs built with NVIDIA's own NVTX headers. */
class NvtxTest {
    @Test
    void pointersThatNvtxAloneNeverReadsCrashNothing(@TempDir Path folder) {
        Sandbox sandbox = new Sandbox(folder);
        sandbox.write("bad.c", """
            #include <nvtx3/nvToolsExtPayload.h>
            #include <string.h>
            #include <sys/mman.h>
            #include <unistd.h>
            int main(void) {
                long page = sysconf(_SC_PAGESIZE);
                char *bad = (char *)mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
                mprotect(bad, page, PROT_NONE);
                nvtxMarkA(bad);
                nvtxMarkW((wchar_t *)bad);
                nvtxMarkEx((void *)bad);
                nvtxMarkEx((void *)(bad - 8));
                nvtxMarkA(memcpy(bad - 4, "edge", 4));
                nvtxMarkW(memcpy(bad - 8, L"né", 8));
                nvtxNameOsThreadA(1, bad);
                nvtxNameOsThreadW(1, (wchar_t *)bad);
                nvtxDomainRegisterStringA(nvtxDomainCreateA(bad), bad);
                nvtxDomainRegisterStringW(nvtxDomainCreateW((wchar_t *)bad), (wchar_t *)bad);
                nvtxDomainHandle_t nccl = nvtxDomainCreateA("NCCL");
                nvtxEventAttributes_t event = {NVTX_VERSION, sizeof event, .payloadType = NVTX_PAYLOAD_TYPE_EXT,
                    .reserved0 = 1, .payload.ullValue = (size_t)bad, .messageType = NVTX_MESSAGE_TYPE_ASCII,
                    .message.ascii = "payload"};
                nvtxDomainRangePushEx(nccl, &event);
                nvtxRangePopPayload(nccl, &(nvtxPayloadData_t){NVTX_PAYLOAD_SCHEMA_ID_STATIC_START, 24, bad}, 1);
                return 0;
            }
            """);
        sandbox.run("gcc", "-I" + Tools.installed("nvtx/targets/x86_64-linux/include"), "bad.c", "-obad")
                .succeeded();
        sandbox.run("./bad").succeeded();
        Recorded run = sandbox.record("-q", "./bad");
        run.outcome().succeeded();
        String unreadable = "[unreadable name]";
        assertThat(run.texts("SELECT name FROM ranges WHERE source = 'nvtx' ORDER BY start_ns"))
                .containsExactly(unreadable, unreadable, unreadable, unreadable, "edge", "né", "payload");
    }
}
