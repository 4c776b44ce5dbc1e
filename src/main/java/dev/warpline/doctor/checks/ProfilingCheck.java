package dev.warpline.doctor.checks;

import dev.warpline.doctor.Copy;
import dev.warpline.doctor.Diagnosis;
import dev.warpline.doctor.Doctor;
import dev.warpline.doctor.Fault;
import dev.warpline.doctor.Inventory;
import dev.warpline.doctor.Machine;
import dev.warpline.doctor.Version;
import dev.warpline.trace.Cupti;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Whether a profiler can do its work here. */
public record ProfilingCheck(Inventory inventory, Diagnosis diagnosis) {
    private static final int FIRST_SM_WITHOUT_NVPROF = 80;
    private static final List<Integer> REFUSALS = List.of(1, 13);
    private static final String INJECTION = "CUDA_INJECTION64_PATH";
    private static final String RUN_ARGUMENTS = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))";

    public void run() {
        checkPerf();
        if (!inventory.driver.works()) {
            diagnosis.skipped("Record a CUDA kernel", "no GPU can be used");
            return;
        }
        new CountersCheck(inventory.machine, diagnosis).run();
        checkNvprof();
        Optional<Copy> cupti = chooseCupti();
        if (isFree(cupti) && cupti.isPresent() && Doctor.seesGpu(inventory, diagnosis)) {
            RecordingProof.run(inventory, diagnosis, "CUDA", wayToFind(cupti.orElseThrow()));
        }
    }

    /** A wheel's CUPTI is found by programs of its Python, so that Python starts the probe. */
    private List<String> wayToFind(Copy cupti) {
        if (inventory.request.cupti() != null) {
            return List.of("--cupti", cupti.path().toString());
        }
        Optional<Path> python = inventory.python.program.filter(_ -> cupti.isWheel() && !cupti.wins());
        return python.map(path -> List.of(path.toString(), "-c", RUN_ARGUMENTS)).orElse(List.of());
    }

    private Optional<Copy> chooseCupti() {
        Path chosen = inventory.request.cupti();
        List<Copy> copies = new ArrayList<>(
                chosen == null
                        ? inventory.copies.of(Copy.Kind.CUPTI)
                        : List.of(inventory.copies.describe(Copy.Kind.CUPTI, chosen.toAbsolutePath(), "--cupti")));
        copies.removeIf(copy -> copy.probed().value("path").isEmpty());
        Version driver = inventory.driver.cuda();
        List<Copy> fitting = copies.stream()
                .filter(copy -> copy.version().major() <= driver.major())
                .toList();
        if (copies.isEmpty()) {
            String searched = inventory.copies.folders.keySet().stream()
                    .filter(folder -> folder.toFile().isDirectory())
                    .map(Path::toString)
                    .collect(Collectors.joining(", "));
            String fact = chosen != null
                    ? "The setting cupti names " + chosen + ", which does not load."
                    : (inventory.machine.isWindows() ? "No cupti64_*.dll for CUDA " : "No libcupti.so.")
                            + driver.major() + " or older was found"
                            + (searched.isEmpty() ? "" : " in " + searched) + ".";
            diagnosis.add(Fault.found("P1", fact)
                    .fixedBy("Install " + Cupti.packagesFor(driver.major()) + ", or name the file with --cupti."));
        } else if (fitting.isEmpty()) {
            diagnosis.add(Fault.found("P2", copies.getFirst() + " is newer than the driver's CUDA " + driver + "."));
        }
        return fitting.stream().min(Comparator.comparing(Copy::isWheel));
    }

    private boolean isFree(Optional<Copy> cupti) {
        String holder = inventory.machine.variable(INJECTION);
        if (!holder.isEmpty() && !holder.endsWith(System.mapLibraryName("warpline"))) {
            diagnosis.add(Fault.found("P3", "It loads " + holder + " into every CUDA program.")
                    .at(INJECTION)
                    .setting(INJECTION, ""));
        } else if (cupti.filter(copy -> copy.probed().number("status", 0) == Cupti.ANOTHER_SUBSCRIBER)
                .isPresent()) {
            diagnosis.add(Fault.found("P3", "cuptiSubscribe gave " + Cupti.ANOTHER_SUBSCRIBER + "."));
        }
        return !diagnosis.has("P3");
    }

    private void checkNvprof() {
        Machine machine = inventory.machine;
        machine.which("nvprof")
                .filter(path -> !Machine.real(path).endsWith("warpline") && !path.startsWith(machine.installation()))
                .ifPresent(path -> inventory.driver.gpus().stream()
                        .filter(gpu -> gpu.sm() >= FIRST_SM_WITHOUT_NVPROF)
                        .forEach(gpu -> diagnosis.add(Fault.found("P5", "This nvprof can't profile " + gpu.name() + ".")
                                .at(path)
                                .pasting("warpline nvprof PROGRAM"))));
    }

    private void checkPerf() {
        Machine machine = inventory.machine;
        Path file = machine.root().resolve("proc/sys/kernel/perf_event_paranoid");
        String level = Machine.read(file).strip();
        if (!level.isEmpty() && REFUSALS.contains(machine.ask("perf").number("errno", 0))) {
            diagnosis.add(Fault.found("C1", "perf_event_open is refused, with perf_event_paranoid at " + level + ".")
                    .at(file));
        }
    }
}
