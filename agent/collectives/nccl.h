// NCCL's calls, known by what it attaches to its own NVTX ranges.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct nvtx_payload {
    uint64_t schema;
    size_t size;
    const void *data;
};

// Does nothing outside NCCL's domain. The domain and the name are ids of texts.
void nccl_describe(uint64_t domain, uint64_t name, const struct nvtx_payload *payload);
