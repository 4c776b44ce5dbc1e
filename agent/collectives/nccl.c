#include "collectives/nccl.h"

#include "agent.h"
#include "capture/intern.h"

// NCCL's own numbers for the layouts of its payloads, which count from NVTX's first static schema.
enum { FIRST_SCHEMA = 1 << 24 };
enum { INIT_RANK, INIT_ALL, ALL_GATHER = 4, ALL_REDUCE, BROADCAST, REDUCE_SCATTER, REDUCE, SEND, RECEIVE };
enum { INIT_CONFIG = 11, INIT_SCALABLE, SPLIT, ALL_TO_ALL = 16, GATHER, SCATTER };
// The same calls, given a configuration.
enum { FIRST_CONFIGURED = 25, LAST_CONFIGURED = 32 };

void nccl_describe(uint64_t domain, uint64_t name, const struct nvtx_payload *payload) {
    uint64_t words[3] = {0};
    if (!payload || !payload->data || domain != intern_text("NCCL")) {
        return;
    }
    memcpy(words, payload->data, payload->size < sizeof words ? payload->size : sizeof words);
    uint64_t schema = payload->schema - FIRST_SCHEMA;
    // Since 2.26 each payload starts with the communicator's id, and is longer for it.
    bool has_id = schema >= ALL_TO_ALL || payload->size >= (schema == ALL_GATHER || schema == INIT_ALL ? 16 : 24);
    if ((schema >= ALL_GATHER && schema <= RECEIVE) || (schema >= ALL_TO_ALL && schema <= SCATTER) ||
        (schema >= FIRST_CONFIGURED && schema <= LAST_CONFIGURED)) {
        WRITE(nccl_call, .name_text = name, .communicator = has_id ? words[0] : 0, .bytes = words[has_id]);
    } else if (has_id && (schema <= INIT_ALL || schema == INIT_CONFIG || schema == INIT_SCALABLE)) {
        WRITE(nccl_communicator, .id = words[0], .members = (uint32_t)words[1]);
    } else if (has_id && schema == SPLIT) {
        WRITE(nccl_communicator, .id = words[0], .members = (uint32_t)words[2]);
    }
}
