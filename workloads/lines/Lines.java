import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** Launches on one line, computes on a second and waits on a third. Prints its own times for the last two. */
public final class Lines {
    private static final String[] SOURCE = {
        "kernel void spin(global float *x) { float v = x[0]; for (int i = 0; i < 400000000; i++) v = v * 0.999f + 1;",
        "x[0] = v; }"
    };
    private static double sum;

    @SuppressWarnings("deprecation")
    public static void main(String[] arguments) {
        CL.setExceptionsEnabled(true);
        cl_platform_id[] platforms = new cl_platform_id[1];
        cl_device_id[] devices = new cl_device_id[1];
        CL.clGetPlatformIDs(1, platforms, null);
        CL.clGetDeviceIDs(platforms[0], CL.CL_DEVICE_TYPE_ALL, 1, devices, null);
        cl_context context = CL.clCreateContext(null, 1, devices, null, null, null);
        cl_command_queue queue = CL.clCreateCommandQueue(context, devices[0], 0, null);
        cl_program program = CL.clCreateProgramWithSource(context, SOURCE.length, SOURCE, null, null);
        CL.clBuildProgram(program, 0, null, null, null, null);
        cl_kernel kernel = CL.clCreateKernel(program, "spin", null);
        cl_mem buffer = CL.clCreateBuffer(context, CL.CL_MEM_COPY_HOST_PTR, 4, Pointer.to(new float[1]), null);
        CL.clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
        long[] one = {1};
        long computed = 0;
        long waited = 0;
        for (int round = 0; round < 3; round++) {
            CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, one, one, 0, null, null); // LAUNCH
            CL.clFlush(queue);
            long start = System.nanoTime();
            for (int i = 0; i < 120_000_000; i++) sum = sum * 0.999 + 1; // COMPUTE
            long middle = System.nanoTime();
            CL.clFinish(queue); // WAIT
            waited += System.nanoTime() - middle;
            computed += middle - start;
        }
        System.out.println(computed / 1e9 + " " + waited / 1e9);
    }
}
