package dev.warpline.doctor;

import dev.warpline.system.Resources;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.tomlj.TomlTable;

/** The tables of versions.toml. A release that they lack gives nothing, and so no fault. */
public final class Compatibility {
    private static final TomlTable TABLES = Resources.toml(Compatibility.class, "versions.toml");

    private Compatibility() {}

    /** Both ends are inside. */
    public record Range(int lowest, int highest) {
        public boolean holds(int number) {
            return lowest <= number && number <= highest;
        }
    }

    static Optional<TomlTable> row(Version cuda) {
        return Optional.ofNullable(
                TABLES.getTable(List.of("cuda", cuda.release().toString())));
    }

    public static Optional<String> driverFor(Version cuda) {
        return row(cuda).map(row -> row.getString("driver"));
    }

    static Optional<Integer> newestGcc(Version cuda) {
        return row(cuda).map(row -> row.getLong("gcc")).map(Long::intValue);
    }

    /** @param key msvc for compilers, or sm for GPUs */
    static Optional<Range> range(Version cuda, String key) {
        return row(cuda)
                .map(row -> row.getArray(key))
                .map(ends -> new Range((int) ends.getLong(0), (int) ends.getLong(1)));
    }

    /** In words, such as "CUDA 11.8 to 12.9". */
    public static Optional<String> toolkitsFor(int sm) {
        List<Version> releases = releases()
                .filter(release -> range(release, "sm").orElseThrow().holds(sm))
                .toList();
        return releases.isEmpty()
                ? Optional.empty()
                : Optional.of("CUDA " + releases.getFirst() + " to " + releases.getLast());
    }

    private static Stream<Version> releases() {
        return TABLES.getTableOrEmpty("cuda").keySet().stream().map(Version::of).sorted();
    }

    /** The first release that reads this version of PTX. */
    static Optional<Version> toolkitOfPtx(String ptx) {
        return releases()
                .filter(release -> ptx.equals(row(release).orElseThrow().getString("ptx")))
                .findFirst();
    }

    /** The name of PyTorch's index whose builds suit this toolkit or driver, such as cu126. */
    static Optional<String> torchBuildFor(Version cuda) {
        return row(cuda).map(row -> row.getString("torch"));
    }

    /** NVIDIA's wheel of a library such as cudart, without the ending that names a CUDA. */
    static Optional<String> packageOf(String library) {
        return Optional.ofNullable(TABLES.getString(List.of("packages", library.toLowerCase(Locale.ROOT))));
    }

    /** A GPU that one release has dropped never comes back, so the nearest listed release below gives a bound. */
    public static int oldestGpuOfCudnn(Version cudnn) {
        TomlTable table = TABLES.getTableOrEmpty("cudnn");
        return table.keySet().stream()
                .filter(release -> cudnn.isKnown() && !cudnn.isBefore(release))
                .mapToInt(release -> (int) table.getLong(List.of(release), () -> 0))
                .max()
                .orElse(0);
    }
}
