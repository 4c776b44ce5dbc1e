package dev.warpline.model;

import org.jspecify.annotations.Nullable;

/**
 * The work of one operator. docs/layers.md states the convention.
 *
 * @param multiplyAdds of convolutions and matrix products, each of which is two operations
 * @param others all other operations
 */
record Count(long multiplyAdds, long others, long bytes) {
    /** Scale and shift. */
    static final int FIXED_NORM = 2;
    /** The mean, the variance's subtraction and square, and scale and shift. */
    static final int NORM = 5;
    /** Exponential, sum and division. */
    static final int SOFTMAX = 3;
    /** An operator that only looks at its input in a new way, and launches nothing. */
    static final Count VIEW = new Count(0, 0, 0);

    /** There is no rule for this operator, or its tensors are of a kind that the rule does not fit. */
    static final class Unknown extends RuntimeException {
        Unknown() {
            super(null, null, false, false);
        }
    }

    /** Null if it is not known. PyTorch's operators have a namespace and {@code ::}; Torch7's are class names. */
    static @Nullable Count of(Note operator) {
        try {
            return operator.get("name").text().contains("::")
                    ? TorchRules.count(operator)
                    : Torch7Rules.count(operator);
        } catch (Unknown | ArithmeticException _) {
            return null;
        }
    }

    long products() {
        return 2 * multiplyAdds;
    }

    long operations() {
        return products() + others;
    }
}
