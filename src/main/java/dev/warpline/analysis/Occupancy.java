package dev.warpline.analysis;

import java.util.Optional;

/**
 * How many blocks of a kernel fit on one multiprocessor at a time, by the rules of CUDA's own calculator. It assumes
 * that shared memory may take its largest share of the cache.
 *
 * @param fraction the share of the multiprocessor's warps that they make up
 */
public record Occupancy(long blocks, double fraction, String limiter) {
    private static final int WARP = 32;
    private static final int REGISTER_GRAIN = 256;
    private static final int REGISTERS = 65536;

    /** What a multiprocessor holds. */
    public record Limits(
            long major, long minor, long threads, long blocks, long registers, long shared, long reserved) {
        /** Where a source leaves a property out (anything below 1), the compute capability tells it. */
        public Optional<Limits> completed() {
            long[] known = switch (Math.clamp(major, 0, 99) * 10 + Math.clamp(minor, 0, 9)) {
                case 30, 32, 35 -> new long[] {2048, 16, 48};
                case 37 -> new long[] {2048, 16, 112};
                case 50, 53, 60, 62 -> new long[] {2048, 32, 64};
                case 52, 61, 70, 72 -> new long[] {2048, 32, 96};
                case 75 -> new long[] {1024, 16, 64};
                case 80 -> new long[] {2048, 32, 164};
                case 86 -> new long[] {1536, 16, 100};
                case 87 -> new long[] {1536, 16, 164};
                case 89, 120, 121 -> new long[] {1536, 24, 100};
                case 90, 100, 103 -> new long[] {2048, 32, 228};
                default -> new long[3];
            };
            Limits all = new Limits(
                    major,
                    minor,
                    threads > 0 ? threads : known[0],
                    blocks > 0 ? blocks : known[1],
                    registers > 0 ? registers : major == 3 && minor == 7 ? 2 * REGISTERS : REGISTERS,
                    shared > 0 ? shared : known[2] * 1024,
                    reserved >= 0 ? reserved : major >= 8 ? 1024 : 0);
            return Optional.of(all).filter(_ -> major >= 3 && all.threads >= WARP && all.blocks > 0 && all.shared > 0);
        }
    }

    public static Occupancy of(Limits device, long threadsPerBlock, long registersPerThread, long sharedBytes) {
        long warps = Math.ceilDiv(threadsPerBlock, WARP);
        long byWarps = device.threads / WARP / warps;
        // The register file is split among the schedulers, and a warp's registers lie in one part.
        long parts = device.major == 6 && device.minor == 0 ? 2 : 4;
        long perWarp = roundUp(registersPerThread * WARP, REGISTER_GRAIN);
        long byRegisters = perWarp <= 0 ? Long.MAX_VALUE : device.registers / parts / perWarp * parts / warps;
        long perBlock = roundUp(sharedBytes + device.reserved, device.major >= 8 ? 128 : 256);
        long byShared = perBlock <= 0 ? Long.MAX_VALUE : device.shared / perBlock;
        long blocks = Math.min(Math.min(byWarps, device.blocks), Math.min(byRegisters, byShared));
        double fraction = (double) (blocks * warps * WARP) / (double) device.threads;
        String limiter = blocks == byWarps
                ? (fraction < 1 ? "block size" : "none")
                : blocks == byRegisters ? "registers" : blocks == byShared ? "shared memory" : "small blocks";
        return new Occupancy(blocks, fraction, limiter);
    }

    private static long roundUp(long value, long grain) {
        return Math.ceilDiv(value, grain) * grain;
    }
}
