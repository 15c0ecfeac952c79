/* The paths of chosen hosts: which of them cross a cut, and what they load. A host has any number
 * of ends, and a path leads from one host's end to another host's. */
#ifndef IBS_TRAFFIC_H
#define IBS_TRAFFIC_H

#include "route/cut.h"
#include "route/faults.h"

typedef struct {
    const IbsEnd *end;
    uint32_t host;
} IbsMember;

typedef struct {
    IbsMember *members; /* in order of host */
    size_t count, capacity;
    uint32_t host_count;
} IbsHosts;

/* What following paths has shown so far. */
typedef struct {
    IbsTree tree;
    IbsFaults faults;
    uint64_t paths, arrived;
    bool is_unrouted; /* of the tree */
} IbsTally;

bool ibs_tally_init(IbsTally *tally, const IbsGraph *graph);
void ibs_tally_free(IbsTally *tally);

/* Follows one path to a base LID. If it arrives, the tree holds it. */
bool ibs_follow(IbsTally *tally, const IbsEnd *source, const IbsEnd *destination);

/* Counts the paths to base LIDs that arrive: for each exit, and then for each end as their source.
 * The caller frees the counts. NULL if memory is short. */
uint64_t *ibs_load_among(IbsTally *tally, const IbsHosts *hosts);

typedef struct {
    uint64_t paths, host_pairs;
    /* Destinations that have the same sources are one block. A host may be among its own sources,
     * so that neighbours share a block; that is no pair. */
    uint32_t *block_of; /* by destination host; IBS_NONE if no path to it crosses */
    bool *sources;      /* for each block, a row with a place for each host */
    size_t block_count, capacity;
} IbsCutPaths;

/* Finds the paths, to any LID, that cross a cut and arrive. False if memory is short; free the
 * result either way. */
bool ibs_find_crossing(IbsTally *tally, const IbsHosts *hosts, const IbsCut *cut,
                       IbsCutPaths *crossing);
void ibs_crossing_free(IbsCutPaths *crossing);

#endif
