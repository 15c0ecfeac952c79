/* What must be fetched to know each subject about a port. All are IbsWishers. */
#ifndef IBS_WISHES_H
#define IBS_WISHES_H

#include "fabric/fetch.h"

enum { IBS_LFT_BLOCK_LIDS = 64, IBS_BLOCK_ENTRIES = 32, IBS_FIRST_MLID = 0xc000 };

/* The facts of the port and its node, and the node's description. */
IbsWisher ibs_wish_facts;

/* Proof that packets sent to the port's LID arrive at that port. */
IbsWisher ibs_wish_lid_owner;

IbsWisher ibs_wish_lft;
IbsWisher ibs_wish_mft;
IbsWisher ibs_wish_pkeys;
IbsWisher ibs_wish_sl2vl;
IbsWisher ibs_wish_vlarb;
IbsWisher ibs_wish_sm_info;
IbsWisher ibs_wish_port_counters;

/* The lengths of tables, once the facts are known. */
uint32_t ibs_lft_length(const IbsNode *node);
uint32_t ibs_mft_blocks(const IbsNode *node);
uint32_t ibs_pkey_capacity(const IbsPort *port);

/* How many entries of the multicast table the switch heeds, and whether one has a port. */
uint32_t ibs_mft_length(const IbsNode *node);
bool ibs_mft_has(const IbsNode *node, uint32_t entry, uint32_t number);

/* False for the many entries that are empty, without a look at each port. */
bool ibs_mft_is_used(const IbsNode *node, uint32_t entry);

/* How many entries of VLArbitration block 0 to 3 are in use. */
uint32_t ibs_vlarb_entries(const IbsPort *port, uint32_t block);

static inline uint8_t ibs_vl_for(const uint8_t *sl2vl_block, uint32_t sl)
{
    return sl % 2 ? sl2vl_block[sl / 2] & 15 : sl2vl_block[sl / 2] >> 4;
}

#endif
