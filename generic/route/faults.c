#include "route/faults.h"

#include <stdlib.h>

#include "mad/util.h"

IbsFault *ibs_blame(IbsFaults *faults, const IbsTree *tree, IbsFate fate, IbsPort *port,
                    uint8_t number, const IbsEnd *source, uint64_t paths)
{
    const uint64_t cause = (uint64_t)port->node->id << 24 | (uint64_t)port->number << 16 |
                           (uint64_t)number << 8 | fate;
    IbsFault *fault = NULL;
    if (ibs_reserve(&faults->list, &faults->capacity, faults->count + 1, sizeof(IbsFault *)))
        fault = ibs_map_obtain(&faults->by_cause, cause, sizeof *fault);
    if (!fault) {
        faults->is_exhausted = true;
        return NULL;
    }
    if (!fault->port) {
        *fault = (IbsFault){.fate = fate,
                            .port = port,
                            .number = number,
                            .source = source->port,
                            .destination = tree->destination->port};
        faults->list[faults->count++] = fault;
    }
    if (fault->last_lid != tree->lid && fault->lid_count++ < IBS_FAULT_EXAMPLES)
        fault->lids[fault->lid_count - 1] = (uint16_t)tree->lid;
    fault->last_lid = tree->lid;
    fault->paths += paths;
    return fault;
}

void ibs_faults_free(IbsFaults *faults)
{
    for (size_t i = 0; i < faults->count; i++)
        free(faults->list[i]->loop);
    ibs_map_clear(&faults->by_cause, free);
    free(faults->list);
}
