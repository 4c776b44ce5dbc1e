package dev.warpline.symbols;

import dev.warpline.symbols.NameOutline.Part;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Short kernel names for a one-screen summary: no result type, parameters or namespaces, but with the operation that a
 * generic kernel was given, as in {@code vectorized_elementwise_kernel<CUDAFunctor_add>}. Different kernels may share a
 * short name.
 */
public final class ShortNames {
    /** How many levels of template arguments are searched for the operation. */
    private static final int MAX_DEPTH = 12;

    /** Kernels that do nothing but run their first template argument: those of CUTLASS and Composable Kernel. */
    private static final Set<String> LAUNCHERS = Set.of("Kernel", "Kernel2", "device_kernel", "kentry");

    /** What libraries call the types that say what a kernel computes, as opposed to its data and tuning. */
    private static final Pattern OPERATION = Pattern.compile("[Ff]unctor|Func|(Op|Ops|_op|_ops|Epilogue|[Rr]educer)(_|$)"
            + "|^(Reduce[A-Z]\\w*|TensorAssign|Sum|Max|Min|ArgMax|ArgMin|plus|minus|multiplies|divides|maximum|minimum)$");

    /** Operations that only carry or feed another, and say nothing themselves. */
    private static final Pattern PLUMBING = Pattern.compile("Tensor(Assign|Reshaping|Broadcasting|Conversion)Op|^No?Op$");

    private ShortNames() {}

    /** A name that is not that of a C++ function comes back unchanged. */
    public static String of(String demangled) {
        NameOutline outline = NameOutline.of(demangled);
        Part kernel = outline.last();
        if (!kernel.isIdentifier() || !isCpp(demangled, outline)) {
            return demangled;
        }
        if (LAUNCHERS.contains(kernel.name())) {
            for (String argument : kernel.arguments()) {
                Part launched = NameOutline.of(argument).last();
                if (outline.parts().size() > 1 && isClass(argument, launched)) {
                    return launched.name();
                }
            }
        }
        String name = kernel.name().startsWith("operator") ? enclosingName(outline) : kernel.name();
        String operation = operationIn(kernel.arguments(), 0);
        return operation.isEmpty() || operation.equals(name) ? name : name + "<" + operation + ">";
    }

    /** Tells a function from a label with words in it, such as "Memcpy HtoD (Pageable -> Device)". */
    private static boolean isCpp(String text, NameOutline outline) {
        Part last = outline.last();
        boolean decorated = last.isFunction() || !last.arguments().isEmpty();
        if (outline.parts().size() > 1) {
            return decorated;
        }
        // Only a template's name has a result type before it.
        return decorated && (text.startsWith(last.name()) || !last.arguments().isEmpty());
    }

    private static boolean isClass(String argument, Part last) {
        return last.isIdentifier()
                && !argument.contains(last.name() + "=")
                && !Set.of("true", "false", "void", "bool", "char", "short", "int", "long", "float", "double")
                        .contains(last.name());
    }

    /** The first operation among the arguments, or nothing. */
    private static String operationIn(List<String> arguments, int depth) {
        for (int i = 0; i < arguments.size() && depth < MAX_DEPTH; i++) {
            String operation = operation(arguments.get(i), depth + 1);
            if (!operation.isEmpty()) {
                return operation;
            }
        }
        return "";
    }

    /** The innermost operation says most: MulFunctor rather than the BinaryFunctor that wraps it. */
    private static String operation(String argument, int depth) {
        if (argument.startsWith("&")) {
            return functionPointedTo(argument.substring(1).strip());
        }
        NameOutline outline = NameOutline.of(argument);
        boolean isLambda = false;
        for (Part part : outline.parts().reversed()) {
            String inner = operationIn(part.arguments(), depth);
            if (!inner.isEmpty()) {
                return inner;
            }
            isLambda |= part.isLambda();
        }
        if (isLambda) {
            return enclosingName(outline);
        }
        Part last = outline.last();
        boolean isOperation = last.isIdentifier()
                && OPERATION.matcher(last.name()).find()
                && !PLUMBING.matcher(last.name()).find();
        return isOperation ? last.name() : "";
    }

    /** nvcc's wrappers of extended lambdas name the enclosing function by its address. */
    private static String functionPointedTo(String operand) {
        boolean bracketed = operand.startsWith("(") && operand.endsWith(")") && !operand.startsWith("(anonymous");
        return enclosingName(NameOutline.of(bracketed ? operand.substring(1, operand.length() - 1) : operand));
    }

    /** The innermost name that a programmer chose: a lambda's function, or a call operator's class. */
    private static String enclosingName(NameOutline outline) {
        for (Part part : outline.parts().reversed()) {
            if (part.isIdentifier() && !part.isLambda() && !part.name().startsWith("operator")) {
                return part.name();
            }
        }
        return outline.last().name();
    }
}
