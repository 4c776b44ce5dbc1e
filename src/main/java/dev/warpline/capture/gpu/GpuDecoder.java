package dev.warpline.capture.gpu;

import dev.warpline.capture.decode.CompilerDecoder;
import dev.warpline.capture.decode.Origins;
import dev.warpline.capture.decode.ProcessContext;
import dev.warpline.capture.decode.RawRecord;
import dev.warpline.capture.decode.Records;
import dev.warpline.capture.decode.Records.AllocateRecord;
import dev.warpline.capture.decode.Records.CallBeginRecord;
import dev.warpline.capture.decode.Records.DeviceRecord;
import dev.warpline.capture.decode.Records.MemoryFailureRecord;
import dev.warpline.capture.decode.Records.ReleaseRecord;
import dev.warpline.capture.decode.Records.RetainRecord;
import dev.warpline.capture.decode.StackDecoder;
import java.io.Serializable;
import java.util.List;

/** Decodes one process's use of GPU APIs. */
public final class GpuDecoder implements Serializable {
    public final CallDecoder calls;
    public final MemoryDecoder memory;

    private final TensorDecoder tensors;
    private final FailureDecoder failures;
    private final DeviceDecoder devices;
    private final OperatorDecoder operators;
    private final List<Backend> backends;

    public GpuDecoder(ProcessContext context, StackDecoder stacks, CompilerDecoder compilers) {
        Origins origins = new Origins(context, compilers);
        devices = new DeviceDecoder(context);
        calls = new CallDecoder(context, origins);
        operators = new OperatorDecoder(context);
        memory = new MemoryDecoder(context);
        tensors = new TensorDecoder(context, stacks, origins, memory);
        failures = new FailureDecoder(context, origins);
        backends = List.of(new CudaBackend(context, devices, origins), new OpenClBackend(context, devices, memory));
    }

    public void accept(RawRecord record) {
        switch (record.kind()) {
            case CALL_BEGIN -> {
                long role = record.get(CallBeginRecord.ROLE);
                calls.begin(record, backend((role & ~Records.ROLE_WAITS) >>> Records.ROLE_API_SHIFT));
            }
            case CALL_END -> calls.end(record);
            case CALL_DETAIL -> calls.addDetail(record);
            case OPERATOR -> operators.add(record);
            case NODE_OPERATOR -> operators.addNode(record);
            case OPERATOR_VARIES -> operators.addVarying(record);
            case DEVICE -> devices.addDevice(record, backend(record.get(DeviceRecord.API)));
            case ALLOCATE -> {
                memory.allocate(record, backend(record.get(AllocateRecord.API)));
                failures.granted(record);
            }
            case TENSOR -> {
                tensors.allocate(record, backend(Records.API_CUDA));
                failures.poolGranted(record);
            }
            case TENSOR_FREE -> tensors.free(record, backend(Records.API_CUDA));
            case TENSOR_USE -> tensors.use(record);
            case MEMORY_FAILURE -> {
                failures.add(record, backend(record.get(MemoryFailureRecord.API)));
                tensors.failed(record);
            }
            case RETAIN -> memory.changeReferences(record.get(RetainRecord.ADDRESS), 1, record.time());
            case RELEASE -> memory.changeReferences(record.get(ReleaseRecord.ADDRESS), -1, record.time());
            default -> {
                for (Backend backend : backends) {
                    if (backend.accept(record, calls)) {
                        return;
                    }
                }
                throw new IllegalStateException("No decoder for records of kind " + record.kind());
            }
        }
    }

    public boolean awaitsKernels(long launchedByNs) {
        return backends.stream().anyMatch(backend -> backend.launches.awaitsKernels(launchedByNs));
    }

    public void finish(long endNs, boolean exited) {
        calls.finish();
        backends.forEach(backend -> backend.finish(endNs, exited));
        tensors.finish();
        failures.finish();
        memory.finish();
    }

    /** A stray write in the program can leave any number in a record. */
    private Backend backend(long number) {
        for (Backend backend : backends) {
            if (backend.number == number) {
                return backend;
            }
        }
        return backends.getFirst();
    }
}
