/* Measures loss on a route. */
#ifndef IBS_PROBE_H
#define IBS_PROBE_H

#include "mad/engine.h"

typedef struct {
    IbsTarget target;
    const IbsAttribute *attribute;
    uint32_t count;
    uint32_t most_losses;  /* stop sending at this many; 0: never */
    uint32_t most_answers; /* likewise */
    uint32_t window;       /* 1: one at a time, so that our own load cannot cause a loss */
    uint32_t sent, lost, answered;
} IbsProbe;

/* Fails only if a probe could not be sent, which says nothing about the route. */
bool ibs_probe(IbsClient *client, IbsProbe *probe, IbsError *error);

#endif
