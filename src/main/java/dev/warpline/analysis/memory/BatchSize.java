package dev.warpline.analysis.memory;

import dev.warpline.analysis.memory.Footprint.Block;
import dev.warpline.trace.framework.CodePart;
import dev.warpline.trace.framework.Tensor;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Scales the tensors that grow with the batch: all but the model's, the optimizer's, and those of a weight's size. */
final class BatchSize {
    private static final double MAX_FACTOR = 4096;
    private static final int HALVINGS = 20;

    private final Set<Long> weightSizes;
    /** What is held after each change, of either kind. */
    private final long[] fixed;

    private final long[] scaling;

    BatchSize(Footprint footprint) {
        weightSizes = footprint.blocks().stream()
                .filter(block -> block.is(Tensor.PARAMETERS))
                .map(Block::bytes)
                .collect(Collectors.toSet());
        List<Footprint.Change> changes = footprint.changes();
        fixed = new long[changes.size() + 1];
        scaling = new long[fixed.length];
        for (int i = 0; i < changes.size(); i++) {
            Footprint.Change change = changes.get(i);
            long scaled = scales(change.block()) ? change.bytes() : 0;
            fixed[i + 1] = fixed[i] + change.bytes() - scaled;
            scaling[i + 1] = scaling[i] + scaled;
        }
    }

    boolean scales(Block block) {
        if (block.category() == null
                || block.is(Tensor.PARAMETERS)
                || block.is(Tensor.GRADIENTS)
                || block.isIn(CodePart.OPTIMIZER)
                || block.isIn(CodePart.MODEL_SETUP)) {
            return false;
        }
        return !(block.isIn(CodePart.BACKWARD) && weightSizes.contains(block.bytes()));
    }

    long peakAt(double factor) {
        double peak = 0;
        for (int i = 0; i < fixed.length; i++) {
            peak = Math.max(peak, (double) fixed[i] + factor * (double) scaling[i]);
        }
        return Math.round(peak);
    }

    /** The largest multiple of the batch whose peak is within the capacity. 0 if none is, or if any is. */
    double largestWithin(long capacity) {
        if (peakAt(1 / MAX_FACTOR) > capacity || peakAt(MAX_FACTOR) <= capacity) {
            return 0;
        }
        double fits = 1 / MAX_FACTOR;
        double fails = MAX_FACTOR;
        for (int i = 0; i < HALVINGS && fails > 1.005 * fits; i++) {
            double middle = Math.sqrt(fits * fails);
            if (peakAt(middle) <= capacity) {
                fits = middle;
            } else {
                fails = middle;
            }
        }
        return fits;
    }
}
