package dev.warpline.model;

import java.util.List;
import java.util.Set;

/** Counts PyTorch's operators, as its dispatcher sees them: every module and functional call comes down to these. */
final class TorchRules {
    private static final Set<String> VIEWS = words("""
            _unsafe_view _reshape_alias empty empty_like empty_strided new_empty new_empty_strided unsafe_split \
            unsafe_split_with_sizes unsafe_chunk lift_fresh _local_scalar_dense set resize _assert_async \
            _assert_tensor_metadata sym_size is_same_size""");
    /** They read no more than they write. */
    private static final Set<String> LOOK_UPS = words("""
            embedding index _unsafe_index index_select gather take masked_select""");

    private static final Set<String> MOVES = words("""
            clone copy _to_copy cat stack repeat flip roll constant_pad_nd reflection_pad1d reflection_pad2d \
            reflection_pad3d replication_pad1d replication_pad2d replication_pad3d pixel_shuffle pixel_unshuffle \
            channel_shuffle im2col tril triu index_put index_copy scatter slice_scatter select_scatter fill zero zeros \
            zeros_like new_zeros ones ones_like new_ones full full_like new_full arange linspace eye scalar_tensor \
            bernoulli rand rand_like randn randn_like randint normal uniform upsample_nearest1d upsample_nearest2d \
            upsample_nearest3d _upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d \
            _pack_padded_sequence max_unpool2d max_unpool3d""");
    /** Beside those that PyTorch tags as pointwise. */
    private static final Set<String> POINTWISE = words("""
            relu hardtanh hardswish hardsigmoid hardshrink softshrink leaky_relu elu celu gelu silu mish softplus \
            threshold _prelu_kernel rrelu_with_noise log_sigmoid_forward glu native_dropout masked_fill floor_divide \
            rsub eq ne lt le gt ge where""");
    /** One operation for each element of the input. */
    private static final Set<String> REDUCTIONS = words("""
            sum mean prod max min amax amin argmax argmin any all cumsum cumprod _adaptive_avg_pool2d \
            _adaptive_avg_pool3d adaptive_max_pool2d adaptive_max_pool3d col2im""");

    /** Two biases, their sum and its activation. */
    private static final int PER_GATE = 4;
    /** A scale, then softmax. */
    private static final int PER_SCORE = 1 + Count.SOFTMAX;

    private final Note arguments;
    private final Note output;

    private TorchRules(Note operator) {
        arguments = operator.get("arguments");
        output = operator.get("outputs").first();
    }

    static Set<String> words(String text) {
        return Set.of(text.split(" "));
    }

    static Count count(Note operator) {
        String name = operator.get("name").text().replaceFirst("^aten::", "").replaceFirst("(?<!_)_$", "");
        List<String> tags =
                operator.get("tags").items().stream().map(Note::text).toList();
        TorchRules rules = new TorchRules(operator);
        if (tags.contains("view") || tags.contains("inplace_view") || VIEWS.contains(name)) {
            return Count.VIEW;
        }
        if (LOOK_UPS.contains(name)) {
            return new Count(0, 0, 2 * rules.output.bytes());
        }
        if (MOVES.contains(name)) {
            return rules.work(0, 0);
        }
        if (tags.contains("pointwise") || POINTWISE.contains(name)) {
            return rules.work(0, rules.output.elements());
        }
        return REDUCTIONS.contains(name) ? rules.perInput(1) : rules.products(name);
    }

    private Count products(String name) {
        return switch (name) {
            case "convolution", "_convolution" -> convolution();
            case "mm", "bmm", "mv", "dot", "_int_mm", "_scaled_mm" -> product(arguments.get("self"), 0);
            case "addmm", "baddbmm", "addmv" -> product(arguments.any("mat1", "batch1", "mat"), 1);
            case "_addmm_activation" -> product(arguments.get("mat1"), 2);
            case "_native_multi_head_attention" -> projectedAttention(arguments.get("query"), arguments.get("key"));
            case "_transformer_encoder_layer_fwd" -> encoderLayer();
            case "mkldnn_rnn_layer" -> recurrent(List.of(arguments.get("weight0"), arguments.get("weight1")));
            case "_cudnn_rnn", "miopen_rnn" -> recurrent(arguments.get("weight").items());
            case "_thnn_fused_lstm_cell", "_thnn_fused_gru_cell" -> perInput(PER_GATE);
            default -> name.matches("_scaled_dot_product_(?!.*backward).*") ? attention() : others(name);
        };
    }

    private Count others(String name) {
        if (name.matches("(_?native|cudnn|miopen)_batch_norm(_legit.*)?|_batch_norm_(with|no)_update")) {
            boolean training = arguments.get("training").isSet() || name.endsWith("with_update");
            return perInput(training ? Count.NORM : Count.FIXED_NORM);
        }
        if (name.matches("(max|avg)_pool[123]d(_with_indices)?")) {
            List<Note> window = arguments.get("kernel_size").items();
            long perOutput = 1;
            for (int i = 0; i < name.charAt("max_pool".length()) - '0'; i++) {
                perOutput *= window.get(i % window.size()).required();
            }
            return work(0, output.elements() * perOutput);
        }
        return switch (name) {
            case "native_layer_norm", "native_group_norm", "_fused_rms_norm", "_weight_norm_interface" ->
                perInput(Count.NORM);
            case "_softmax", "_log_softmax", "_safe_softmax", "_masked_softmax" -> perInput(Count.SOFTMAX);
            case "var", "std", "var_mean", "std_mean", "logsumexp" -> perInput(3);
            case "linalg_vector_norm", "norm" -> perInput(2);
            // A multiplication and an addition for each neighbour.
            case "upsample_linear1d" -> work(0, 2 * 2 * output.elements());
            case "upsample_bilinear2d" -> work(0, 2 * 4 * output.elements());
            case "upsample_trilinear3d" -> work(0, 2 * 8 * output.elements());
            case "upsample_bicubic2d" -> work(0, 2 * 16 * output.elements());
            default -> throw new Count.Unknown();
        };
    }

    /** cuDNN is given a recurrent layer's weights twice: one by one, and as one buffer. */
    private Count work(long multiplyAdds, long others) {
        return new Count(
                multiplyAdds,
                others,
                arguments.bytes() - arguments.get("weight_buf").bytes() + output.bytes());
    }

    private Count perInput(int operations) {
        return work(0, operations * arguments.first().elements());
    }

    /** The weight's shape says it all, for groups and dilation too. A transposed one spreads each input element. */
    private Count convolution() {
        Note each = arguments.get("transposed").isSet() ? arguments.get("input") : output;
        long bias = arguments.get("bias").exists() ? output.elements() : 0;
        return work(each.elements() * arguments.get("weight").elementsWithout(0), bias);
    }

    private Count product(Note left, int perOutput) {
        return work(output.elements() * left.size(-1), perOutput * output.elements());
    }

    private Count attention() {
        Note query = arguments.get("query");
        long scores = query.elementsWithout(-1) * arguments.get("key").size(-2);
        return work(scores * (query.size(-1) + arguments.get("value").size(-1)), PER_SCORE * scores);
    }

    /** With the four projections. Its inputs are batch, position, feature. */
    private Count projectedAttention(Note query, Note key) {
        long projected = 2 * (query.elements() + key.elements());
        long scoresOfHead = query.elementsWithout(-1) * key.size(-2);
        long heads = arguments.any("num_head", "num_heads").required();
        return work((projected + 2 * scoresOfHead) * query.size(-1), projected + PER_SCORE * scoresOfHead * heads);
    }

    private Count encoderLayer() {
        Note source = arguments.get("src");
        Count attention = projectedAttention(source, source);
        long hidden = source.elementsWithout(-1) * arguments.get("ffn_weight_1").size(0);
        // A bias and an activation on the hidden values; then a bias, two residuals and two norms.
        long others = 2 * hidden + (3 + 2 * Count.NORM) * source.elements();
        return work(attention.multiplyAdds() + 2 * hidden * source.size(-1), attention.others() + others);
    }

    /** Each matrix meets each position once. A gate has a row in two of them. */
    private Count recurrent(List<Note> weights) {
        long positions = arguments.get("input").elementsWithout(-1);
        List<Note> matrices =
                weights.stream().filter(weight -> weight.shape().size() == 2).toList();
        long gates = matrices.stream().mapToLong(matrix -> matrix.size(0)).sum() / 2;
        return work(positions * matrices.stream().mapToLong(Note::elements).sum(), PER_GATE * positions * gates);
    }
}
