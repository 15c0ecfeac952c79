/* Finding the subnet administrator. */
#ifndef IBS_SA_H
#define IBS_SA_H

#include "mad/engine.h"

typedef struct {
    uint16_t lid;
    uint8_t sl;
} IbsSaAddress;

/* Asks the local port where its SM is now: what libibumad reports may be old. */
bool ibs_sa_locate(IbsClient *client, IbsSaAddress *address, IbsError *error);

/* Sets one field of a query, and marks it as one to match. */
void ibs_sa_match(IbsRequest *query, const char *field_name, uint64_t value);

#endif
