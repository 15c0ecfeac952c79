/* What the subnet administrator knows: multicast groups and paths. Answers are kept. */
#ifndef IBS_ADMIN_H
#define IBS_ADMIN_H

#include "fabric/fetch.h"

typedef struct {
    size_t count, size; /* records, and the bytes of each */
    uint8_t records[];
} IbsRecords;

/* Each returns NULL and the reason if the SA cannot be asked, and an empty list if it has none. */

/* The MCMemberRecords that the SA shows to the local port. */
const IbsRecords *ibs_groups(IbsFabric *fabric, IbsError *error);

/* Those of one partition's IPoIB broadcast group, for IPv4 or IPv6. */
const IbsRecords *ibs_broadcast_group(IbsFabric *fabric, uint16_t pkey, bool is_ipv6,
                                      IbsError *error);

const IbsRecords *ibs_path_records(IbsFabric *fabric, uint16_t source_lid, uint16_t destination_lid,
                                   IbsError *error);

#endif
