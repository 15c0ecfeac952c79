/* The sinks that write files. Nothing is buffered, so a crash loses nothing. The manual's
 * formats.md has both layouts. */
#ifndef IBS_TRACE_FILES_H
#define IBS_TRACE_FILES_H

#include "mad/trace.h"

enum { IBS_TRACE_BLOCK_SIZE = 4096 };

/* Each creates a file that must not exist yet, or returns NULL with the cause in errno.
 * `ring_blocks` is 0 for a file that only grows. */
IbsSink *ibs_trace_file_open(const char *path, const char *process, uint32_t ring_blocks);
IbsSink *ibs_capture_open(const char *path);

#endif
