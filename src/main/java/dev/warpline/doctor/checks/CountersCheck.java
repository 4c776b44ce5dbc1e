package dev.warpline.doctor.checks;

import dev.warpline.doctor.Diagnosis;
import dev.warpline.doctor.Fault;
import dev.warpline.doctor.Machine;
import dev.warpline.doctor.ProcessResult;
import dev.warpline.importers.ncu.Ncu;
import java.nio.file.Path;
import java.util.List;

/** Whether {@code analyze-kernels} could read a GPU's counters. */
record CountersCheck(Machine machine, Diagnosis diagnosis) {
    private static final int CAP_SYS_ADMIN = 21;
    private static final List<String> DCGM = List.of("nv-hostengine", "dcgm-exporter");

    void run() {
        Ncu.find(machine.environment(), machine.root())
                .ifPresentOrElse(
                        ncu -> diagnosis.addItem("ncu", ncu.program().toString()),
                        () -> diagnosis.add(Fault.found("K1", "ncu is neither on PATH nor in the CUDA toolkit.")
                                .fixedBy(Ncu.HOW_TO_INSTALL)));
        checkPrivilege();
        Machine.list(machine.root().resolve("proc"), "\\d+")
                .map(process -> Machine.read(process.resolve("comm")).strip())
                .filter(DCGM::contains)
                .findFirst()
                .ifPresent(name -> diagnosis.add(Fault.found("K2", name + " is running, and may hold the counters.")));
    }

    private void checkPrivilege() {
        Path parameters = machine.root().resolve("proc/driver/nvidia/params");
        String status = Machine.read(machine.root().resolve("proc/self/status"));
        String rights = ProcessResult.firstGroup("CapEff:\\s*(\\p{XDigit}{1,16})", status)
                .orElse("0");
        boolean isAdministrator = (Long.parseUnsignedLong(rights, 16) >> CAP_SYS_ADMIN & 1) == 1;
        if (Machine.read(parameters).contains("RmProfilingAdminOnly: 1") && !isAdministrator) {
            diagnosis.add(Fault.found("P4", "RmProfilingAdminOnly is 1, and you are no administrator.")
                    .at(parameters));
        }
    }
}
