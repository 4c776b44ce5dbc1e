package dev.warpline.analysis;

/** What one pass through a layer, forward or backward, cost. */
public final class LayerCosts {
    /** Of all that it launched: kernels, copies and memsets. */
    public long gpuNs;

    public long kernelNs;
    /** The time that threads spent inside it. */
    public long cpuNs;

    public long launches;
    public long allocatedBytes;

    public void add(LayerCosts other) {
        gpuNs += other.gpuNs;
        kernelNs += other.kernelNs;
        cpuNs += other.cpuNs;
        launches += other.launches;
        allocatedBytes += other.allocatedBytes;
    }

    public boolean isZero() {
        return gpuNs == 0 && cpuNs == 0 && launches == 0 && allocatedBytes == 0;
    }
}
