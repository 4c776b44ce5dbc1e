package dev.warpline.trace;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a call to a GPU API is for: the values of {@code calls.role}. Of the names here, the first that fits decides. */
public enum CallRole {
    GRAPH_LAUNCH(".*GraphLaunch.*"),
    LAUNCH("(?!.*(HostFunc|Attribute)).*Launch.*|\\[launch]"
            + "|clEnqueue(NDRangeKernel|Task|NativeKernel|CommandBuffer).*"),
    /** It was asked not to block by its name, though it may. */
    ASYNC_COPY("(cuda|cu|hip)?Memcpy.*Async.*|hsa_amd_memory_async_copy.*"),
    COPY("(cuda|cu|hip)?Memcpy.*|clEnqueue(Read|Write|Copy|SVMMemcpy|Memcpy).*"),
    MEMSET("(cuda|cu|hip)?Memset.*|clEnqueue(Fill|SVMMemFill|MemFill|Memset).*"),
    MIGRATION("(cuda|cu|hip)MemPrefetch.*|clEnqueue(SVM)?(Map|Unmap|Migrate).*"),
    EVENT_RECORD("(cuda|cu|hip)EventRecord.*|clEnqueueMarker.*"),
    /** It has a stream wait, and returns at once. */
    BARRIER("(cuda|cu|hip)StreamWaitEvent.*|clEnqueue(Barrier|WaitForEvents).*"),
    /** For an event that the program recorded, often to time some work. */
    EVENT_WAIT("(cuda|cu|hip)EventSynchronize.*"),
    /** For commands, by the events that they gave back. */
    COMMAND_WAIT("clWaitForEvents|hsa_signal_wait.*"),
    STREAM_WAIT("(cuda|cu|hip)StreamSynchronize.*|clFinish"),
    DEVICE_WAIT("(cuda|cu|hip)(Device|Thread|Ctx)Synchronize.*"),
    ALLOCATE("(cuda|hip)(Malloc.*|Host(Alloc|Malloc|Register))|cuMem(Alloc.*|Host(Alloc|Register))"
            + "|clCreate(Buffer|Image).*|clSVMAlloc"),
    /** It waits for no work. */
    ASYNC_FREE("(cuda|hip|cuMem)Free.*Async.*|clSVMFree|clReleaseMemObject"),
    /** It lets all work finish before it takes the memory back. */
    FREE("(cuda|hip)(Free.*|Host(Free|Unregister))|cuMem(Free.*|HostUnregister)"),
    COMPILE("cl(Build|Compile|Link)Program"),
    MODULE_LOAD("(cuda|cu|hip)(ModuleLoad|LibraryLoad|Link).*|clCreateProgramWith(Binary|IL)"),
    CREATE_CONTEXT("(cu|hip)(CtxCreate|DevicePrimaryCtxRetain).*|clCreateContext.*"),
    OTHER(".*");

    /** Copies and frees whose names do not tell whether they wait. */
    private static final Pattern MAY_NOT_WAIT =
            Pattern.compile("^(cl|Memcpy)|[AD]to[AD]|Peer|Free(?!(Host)?(_|$))|Unregister");

    public final String label = name().toLowerCase(Locale.ROOT);

    private final Pattern names;

    CallRole(String names) {
        this.names = Pattern.compile(names, Pattern.DOTALL);
    }

    /** The stored role, or else the one that goes with the name: other tools' files and older traces store none. */
    public static CallRole of(@Nullable String stored, @Nullable String name) {
        for (CallRole role : values()) {
            if (stored != null
                    ? role.label.equals(stored)
                    : name != null && role.names.matcher(name).matches()) {
                return role;
            }
        }
        return OTHER;
    }

    /** Whether the name alone says that the call waits for the device. */
    public static boolean waits(String name) {
        return switch (of(null, name)) {
            case EVENT_WAIT, COMMAND_WAIT, STREAM_WAIT, DEVICE_WAIT -> true;
            case COPY, FREE -> !MAY_NOT_WAIT.matcher(name).find();
            default -> false;
        };
    }

    public boolean launchesKernels() {
        return this == LAUNCH || this == GRAPH_LAUNCH;
    }

    /** Whether it asks for kernels, a copy or a fill. */
    public boolean startsWork() {
        return launchesKernels() || this == COPY || this == ASYNC_COPY || this == MEMSET;
    }

    public boolean frees() {
        return this == FREE || this == ASYNC_FREE;
    }
}
