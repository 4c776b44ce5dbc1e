// Wrappers of the commands that copy, fill, map and migrate buffers, images and shared virtual memory.
#include "opencl/opencl.h"

// CUPTI's copy kinds; an image counts as an array.
enum { UNKNOWN, H_TO_D, D_TO_H, H_TO_A, A_TO_H, A_TO_A, A_TO_D, D_TO_A, D_TO_D };

// Sizes are worked out only on success, which shows that the arguments were sound.
#define END_TRANSFER(direction_, bytes_, host, buffer_)                                                                \
    if (command.timed && status == CL_SUCCESS) {                                                                       \
        WRITE(opencl_transfer, .direction = (direction_), .bytes = (bytes_), .host_address = (uintptr_t)(host),        \
              .buffer = (uintptr_t)(buffer_));                                                                         \
    }                                                                                                                  \
    command_end(&command, status)

static uint64_t blocking(uint64_t role, cl_bool blocks) { return role | (blocks ? ROLE_WAITS : 0); }

static size_t volume(const size_t *region) { return region[0] * region[1] * region[2]; }

static size_t image_bytes(cl_mem image, const size_t *region) {
    size_t pixel = 0;
    next_for(image)->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
    return pixel * volume(region);
}

static size_t total_bytes(cl_uint count, const cl_mem *buffers) {
    size_t total = 0;
    for (cl_uint i = 0; i < count; i++) {
        size_t size = 0;
        next_for(buffers[i])->clGetMemObjectInfo(buffers[i], CL_MEM_SIZE, sizeof size, &size, NULL);
        total += size;
    }
    return total;
}

static size_t sum(cl_uint count, const size_t *sizes) {
    size_t total = 0;
    for (cl_uint i = 0; sizes && i < count; i++) {
        total += sizes[i];
    }
    return total;
}

static int migration_direction(cl_mem_migration_flags flags) {
    return flags & CL_MIGRATE_MEM_OBJECT_HOST ? D_TO_H : H_TO_D;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *host,
                          WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueReadBuffer, blocking(ROLE_COPY, blocks), buffer, blocks, offset, size, host);
    END_TRANSFER(D_TO_H, size, host, buffer);
    return status;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           const void *host, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueWriteBuffer, blocking(ROLE_COPY, blocks), buffer, blocks, offset, size, host);
    END_TRANSFER(H_TO_D, size, host, buffer);
    return status;
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t size, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyBuffer, ROLE_COPY, from, to, from_offset, to_offset, size);
    END_TRANSFER(D_TO_D, size, NULL, to);
    return status;
}

#define RECTANGLE_PARAMETERS                                                                                           \
    const size_t *origin, const size_t *other_origin, const size_t *region, size_t row, size_t slice,                  \
        size_t other_row, size_t other_slice
#define RECTANGLE_ARGUMENTS origin, other_origin, region, row, slice, other_row, other_slice

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, RECTANGLE_PARAMETERS, void *host,
                             WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueReadBufferRect, blocking(ROLE_COPY, blocks), buffer, blocks, RECTANGLE_ARGUMENTS, host);
    END_TRANSFER(D_TO_H, volume(region), host, buffer);
    return status;
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, RECTANGLE_PARAMETERS,
                              const void *host, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueWriteBufferRect, blocking(ROLE_COPY, blocks), buffer, blocks, RECTANGLE_ARGUMENTS, host);
    END_TRANSFER(H_TO_D, volume(region), host, buffer);
    return status;
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, RECTANGLE_PARAMETERS, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyBufferRect, ROLE_COPY, from, to, RECTANGLE_ARGUMENTS);
    END_TRANSFER(D_TO_D, volume(region), NULL, to);
    return status;
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                          size_t offset, size_t size, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueFillBuffer, ROLE_MEMSET, buffer, pattern, pattern_size, offset, size);
    END_TRANSFER(UNKNOWN, size, NULL, buffer);
    return status;
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                         const size_t *region, size_t row, size_t slice, void *host, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueReadImage, blocking(ROLE_COPY, blocks), image, blocks, origin, region, row, slice, host);
    END_TRANSFER(A_TO_H, image_bytes(image, region), host, image);
    return status;
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                          const size_t *region, size_t row, size_t slice, const void *host, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueWriteImage, blocking(ROLE_COPY, blocks), image, blocks, origin, region, row, slice, host);
    END_TRANSFER(H_TO_A, image_bytes(image, region), host, image);
    return status;
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyImage, ROLE_COPY, from, to, from_origin, to_origin, region);
    END_TRANSFER(A_TO_A, image_bytes(from, region), NULL, to);
    return status;
}

static cl_int image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                              const size_t *region, size_t offset, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyImageToBuffer, ROLE_COPY, image, buffer, origin, region, offset);
    END_TRANSFER(A_TO_D, image_bytes(image, region), NULL, buffer);
    return status;
}

static cl_int buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
                              const size_t *region, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyBufferToImage, ROLE_COPY, buffer, image, offset, origin, region);
    END_TRANSFER(D_TO_A, image_bytes(image, region), NULL, image);
    return status;
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *colour, const size_t origin[3],
                         const size_t region[3], WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueFillImage, ROLE_MEMSET, image, colour, origin, region);
    END_TRANSFER(UNKNOWN, image_bytes(image, region), NULL, image);
    return status;
}

static void *mapped(void *host, cl_int status, cl_int *error) {
    if (error) {
        *error = status;
    }
    return host;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                        size_t size, WAIT_PARAMETERS, cl_int *error) {
    struct command command;
    cl_int status = CL_SUCCESS;
    command_begin(&command, "clEnqueueMapBuffer", blocking(ROLE_MIGRATE, blocks), queue, wait_count, waits, event);
    void *host =
        next_for(queue)->clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, WAIT_ARGUMENTS, &status);
    END_TRANSFER(D_TO_H, size, host, buffer);
    return mapped(host, status, error);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t *origin,
                       const size_t *region, size_t *row, size_t *slice, WAIT_PARAMETERS, cl_int *error) {
    struct command command;
    cl_int status = CL_SUCCESS;
    command_begin(&command, "clEnqueueMapImage", blocking(ROLE_MIGRATE, blocks), queue, wait_count, waits, event);
    void *host = next_for(queue)->clEnqueueMapImage(queue, image, blocks, flags, origin, region, row, slice,
                                                    WAIT_ARGUMENTS, &status);
    END_TRANSFER(D_TO_H, image_bytes(image, region), host, image);
    return mapped(host, status, error);
}

static cl_int unmap(cl_command_queue queue, cl_mem buffer, void *host, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueUnmapMemObject, ROLE_MIGRATE, buffer, host);
    END_TRANSFER(H_TO_D, 0, host, buffer);
    return status;
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *buffers, cl_mem_migration_flags flags,
                      WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueMigrateMemObjects, ROLE_MIGRATE, count, buffers, flags);
    END_TRANSFER(migration_direction(flags), total_bytes(count, buffers), NULL, NULL);
    return status;
}

// Either end may be shared or host memory; the decoder tells by the allocations.
static cl_int svm_copy(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                       WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueSVMMemcpy, blocking(ROLE_COPY, blocks), blocks, to, from, size);
    END_TRANSFER(UNKNOWN, size, from, to);
    return status;
}

static cl_int svm_fill(cl_command_queue queue, void *shared, const void *pattern, size_t pattern_size, size_t size,
                       WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueSVMMemFill, ROLE_MEMSET, shared, pattern, pattern_size, size);
    END_TRANSFER(UNKNOWN, size, NULL, shared);
    return status;
}

static cl_int svm_map(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *shared, size_t size,
                      WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueSVMMap, blocking(ROLE_MIGRATE, blocks), blocks, flags, shared, size);
    END_TRANSFER(D_TO_H, size, shared, shared);
    return status;
}

static cl_int svm_unmap(cl_command_queue queue, void *shared, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueSVMUnmap, ROLE_MIGRATE, shared);
    END_TRANSFER(H_TO_D, 0, shared, shared);
    return status;
}

static cl_int svm_migrate(cl_command_queue queue, cl_uint count, const void **shared, const size_t *sizes,
                          cl_mem_migration_flags flags, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueSVMMigrateMem, ROLE_MIGRATE, count, shared, sizes, flags);
    END_TRANSFER(migration_direction(flags), sum(count, sizes), NULL, NULL);
    return status;
}

static cl_int svm_free(cl_command_queue queue, cl_uint count, void **shared,
                       void (*free_them)(cl_command_queue, cl_uint, void **, void *), void *user, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueSVMFree, ROLE_OTHER, count, shared, free_them, user);
    for (cl_uint i = 0; status == CL_SUCCESS && !free_them && i < count; i++) {
        WRITE(release, .address = (uintptr_t)shared[i]);
    }
    return command_end(&command, status);
}

void wrap_transfer_functions(cl_icd_dispatch *table) {
    WRAP(table, clEnqueueReadBuffer, read_buffer);
    WRAP(table, clEnqueueWriteBuffer, write_buffer);
    WRAP(table, clEnqueueCopyBuffer, copy_buffer);
    WRAP(table, clEnqueueReadBufferRect, read_rectangle);
    WRAP(table, clEnqueueWriteBufferRect, write_rectangle);
    WRAP(table, clEnqueueCopyBufferRect, copy_rectangle);
    WRAP(table, clEnqueueFillBuffer, fill_buffer);
    WRAP(table, clEnqueueReadImage, read_image);
    WRAP(table, clEnqueueWriteImage, write_image);
    WRAP(table, clEnqueueCopyImage, copy_image);
    WRAP(table, clEnqueueCopyImageToBuffer, image_to_buffer);
    WRAP(table, clEnqueueCopyBufferToImage, buffer_to_image);
    WRAP(table, clEnqueueFillImage, fill_image);
    WRAP(table, clEnqueueMapBuffer, map_buffer);
    WRAP(table, clEnqueueMapImage, map_image);
    WRAP(table, clEnqueueUnmapMemObject, unmap);
    WRAP(table, clEnqueueMigrateMemObjects, migrate);
    WRAP(table, clEnqueueSVMMemcpy, svm_copy);
    WRAP(table, clEnqueueSVMMemFill, svm_fill);
    WRAP(table, clEnqueueSVMMap, svm_map);
    WRAP(table, clEnqueueSVMUnmap, svm_unmap);
    WRAP(table, clEnqueueSVMMigrateMem, svm_migrate);
    WRAP(table, clEnqueueSVMFree, svm_free);
}
