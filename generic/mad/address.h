/* Where a MAD goes, and the notation that people use for it. */
#ifndef IBS_ADDRESS_H
#define IBS_ADDRESS_H

#include <stdint.h>

#include "mad/error.h"

enum {
    IBS_MAX_HOPS = 63,
    IBS_MAX_UNICAST_LID = 0xbfff,
    IBS_PERMISSIVE_LID = 0xffff,
    IBS_SL_COUNT = 16,
    IBS_MANAGEMENT_VL = 15,
    IBS_GUID_DIGITS = 16,
    IBS_ROUTE_TEXT_SIZE = 4 + 4 * IBS_MAX_HOPS,
};

typedef struct {
    uint16_t lid; /* 0: by directed route */
    uint8_t hops;
    uint8_t exits[IBS_MAX_HOPS];
} IbsTarget;

typedef enum { IBS_BY_LID, IBS_BY_ROUTE, IBS_BY_GUID, IBS_BY_NAME } IbsAddressKind;

typedef struct {
    IbsAddressKind kind;
    IbsTarget target;
    uint64_t guid;
    const char *text; /* as given; not copied */
} IbsAddress;

bool ibs_address_parse(const char *text, IbsAddress *address, IbsError *error);

/* Writes "12" or "dr:1,5", which ibs_address_parse reads back. */
void ibs_target_format(const IbsTarget *target, char text[IBS_ROUTE_TEXT_SIZE]);

#endif
