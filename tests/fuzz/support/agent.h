/* A small fabric in place of libibumad, whose agents misbehave as an input tells them to. Time is
 * its own, so silence costs nothing. */
#ifndef IBS_FUZZ_AGENT_H
#define IBS_FUZZ_AGENT_H

#include <stddef.h>
#include <stdint.h>

/* Nodes 0 to 3 are switches and the rest adapters. The local port is port 1 of node 4. */
enum { AGENT_NODES = 8, AGENT_SWITCHES = 4, AGENT_PORTS = 4, AGENT_LOCAL = 4 };

/* The input is a count of cables; two bytes for each, 16 * node + port; and then rules, as
 * agent.c's Rule has them. */
void agent_start(const uint8_t *data, size_t size);

/* Frees the replies that were never read. */
void agent_stop(void);

#endif
