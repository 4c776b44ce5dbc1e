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

    /** Templates that only run the class they are given: those of CUTLASS, Composable Kernel and PyTorch. */
    private static final Pattern LAUNCHER =
            Pattern.compile("Kernel2?|device_kernel|kentry|enable_\\w+_kernel_for_\\w+");

    /** Kokkos's patterns, whose first argument is the user's functor whatever it is called. */
    private static final Set<String> KOKKOS_PATTERNS =
            Set.of("ParallelFor", "ParallelReduce", "ParallelScan", "CombinedFunctorReducer");

    /** PyTorch's foreach functors, which apply the argument after them. */
    private static final Pattern APPLIER = Pattern.compile("(Unary|Binary|Ternary|Pointwise)Op\\w*Functor");

    private static final Set<String> BUILTINS =
            Set.of("true", "false", "void", "bool", "char", "short", "int", "long", "float", "double");

    /** What libraries call the types that say what a kernel computes, as opposed to its data and tuning. */
    private static final Pattern OPERATION = Pattern.compile(
            "[Ff]unctor|Func|(Op|Ops|_op|_ops|Epilogue|[Rr]educer)(_|$)"
                    + "|^(Reduce[A-Z][a-z]+|TensorAssign|Sum|Max|Min|ArgMax|ArgMin|plus|minus|multiplies|divides|maximum|minimum)$");

    /** Operations that only carry or feed another, and say nothing themselves. */
    private static final Pattern PLUMBING = Pattern.compile("Tensor(Assign|Reshaping|Broadcasting|Conversion)Op");

    private static final Pattern ABI_TAG = Pattern.compile("\\[abi:\\w++]");

    private ShortNames() {}

    /** A name that is not that of a C++ function comes back unchanged. */
    public static String of(String demangled) {
        // Numba puts long ABI tags on every kernel.
        NameOutline outline = NameOutline.of(ABI_TAG.matcher(demangled).replaceAll(""));
        Part kernel = outline.last();
        if (!kernel.isIdentifier() || !isCpp(demangled, outline)) {
            return demangled;
        }
        if (outline.parts().size() > 1) {
            Part launched = launched(kernel, 0);
            if (!launched.equals(kernel)) {
                return launched.name();
            }
        }
        String name = kernel.name().startsWith("operator") ? enclosingName(outline) : tellingName(outline);
        String operation = operationIn(kernel.arguments(), 0);
        return operation.isEmpty() || operation.equals(name) ? name : name + "<" + operation + ">";
    }

    private static Part launched(Part kernel, int depth) {
        if (depth < MAX_DEPTH && LAUNCHER.matcher(kernel.name()).matches()) {
            for (String argument : kernel.arguments()) {
                Part part = NameOutline.of(argument).last();
                if (isClass(argument) && !part.isLambda()) {
                    return launched(part, depth + 1);
                }
            }
        }
        return kernel;
    }

    /** Keeps the innermost scope of a name that says nothing alone, as in gemvx::kernel. */
    private static String tellingName(NameOutline outline) {
        List<Part> parts = outline.parts();
        String name = outline.last().name();
        boolean vague = name.equals("kernel") || name.equals("static_kernel") || name.equals("functor");
        return vague && parts.size() > 1 && parts.get(parts.size() - 2).isIdentifier()
                ? parts.get(parts.size() - 2).name() + "::" + name
                : name;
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

    private static boolean isClass(String argument) {
        Part last = NameOutline.of(argument).last();
        // nvprof writes a value as int=4.
        return last.isLambda()
                || (last.isIdentifier() && !BUILTINS.contains(last.name()) && !argument.contains(last.name() + "="));
    }

    /** The first operation among the arguments, or nothing. */
    private static String operationIn(List<String> arguments, int depth) {
        for (int i = 0; i < arguments.size() && depth < MAX_DEPTH; i++) {
            String operation = operation(arguments.get(i), depth + 1);
            if (APPLIER.matcher(operation).matches() && i + 1 < arguments.size() && isClass(arguments.get(i + 1))) {
                return enclosingName(NameOutline.of(arguments.get(i + 1)));
            }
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
        if (KOKKOS_PATTERNS.contains(last.name()) && !last.arguments().isEmpty()) {
            return enclosingName(NameOutline.of(last.arguments().get(0)));
        }
        boolean isOperation = last.isIdentifier()
                && OPERATION.matcher(last.name()).find()
                && !PLUMBING.matcher(last.name()).find();
        return isOperation ? tellingName(outline) : "";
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
