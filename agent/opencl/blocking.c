// --launch-blocking for OpenCL, which has no switch of its own.
#include "opencl/opencl.h"
#include "platform/platform.h"

static bool blocks;
// A kernel may depend on a user event that its own thread will set later. Waiting then would never end.
static atomic_long unset_user_events;

bool opencl_wanted_unrecorded(void) { return os_variable("WARPLINE_AGENT_BLOCKING") != NULL; }

bool launches_block(void) { return blocks; }

cl_int wait_if_blocking(cl_command_queue queue, cl_int status) {
    if (blocks && status == CL_SUCCESS && unset_user_events <= 0) {
        // A kernel's failure then comes back from its own launch.
        return next_for(queue)->clFinish(queue);
    }
    return status;
}

static cl_event create_user_event(cl_context context, cl_int *error) {
    cl_event event = next_for(context)->clCreateUserEvent(context, error);
    unset_user_events += event != NULL;
    return event;
}

static cl_int set_user_event(cl_event event, cl_int state) {
    cl_int status = next_for(event)->clSetUserEventStatus(event, state);
    unset_user_events -= status == CL_SUCCESS;
    return status;
}

void wrap_blocking_functions(cl_icd_dispatch *table) {
    const char *wanted = os_variable("WARPLINE_AGENT_BLOCKING");
    blocks = wanted && wanted[0] == '1';
    if (blocks) {
        WRAP(table, clCreateUserEvent, create_user_event);
        WRAP(table, clSetUserEventStatus, set_user_event);
    }
}
