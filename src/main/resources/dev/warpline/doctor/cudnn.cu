#include <cudnn.h>
#include <stdio.h>

int main() {
    cudnnHandle_t handle;
    cudnnStatus_t status = cudnnCreate(&handle);
    printf("header %ld, library %ld: %s\n", (long)CUDNN_VERSION, (long)cudnnGetVersion(), cudnnGetErrorString(status));
    return status != CUDNN_STATUS_SUCCESS;
}
