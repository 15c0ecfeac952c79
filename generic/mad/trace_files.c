#include "mad/trace_files.h"

#include <errno.h>
#include <fcntl.h>
#include <infiniband/mad.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "mad/address.h"
#include "mad/util.h"

typedef struct {
    IbsSink sink;
    int descriptor;
    uint64_t end; /* where the next record goes */
    uint32_t ring_blocks;
} File;

static int write_at(const File *file, const uint8_t *bytes, size_t size, uint64_t offset)
{
    while (size) {
        const ssize_t written = pwrite(file->descriptor, bytes, size, (off_t)offset);
        if (written <= 0)
            return written ? errno : ENOSPC;
        bytes += written, size -= (size_t)written, offset += (size_t)written;
    }
    return 0;
}

static int close_file(IbsSink *sink, uint64_t lost)
{
    (void)lost;
    const int failure = close(((File *)sink)->descriptor) ? errno : 0;
    free(sink);
    return failure;
}

static IbsSink *open_file(const char *path, const File *model, const uint8_t *header)
{
    File *file = malloc(sizeof *file);
    if (!file)
        return NULL;
    *file = *model;
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    const int failure = file->descriptor < 0 ? errno : write_at(file, header, file->end, 0);
    if (!failure)
        return &file->sink;
    close_file(&file->sink, 0);
    errno = failure;
    return NULL;
}

/* Each returns the place after what it has put. */
static uint8_t *put_number(uint8_t *place, size_t size, uint64_t value)
{
    ibs_put_be(place, size, value);
    return place + size;
}

static uint8_t *put_bytes(uint8_t *place, const void *bytes, size_t size)
{
    return size ? mempcpy(place, bytes, size) : place;
}

/* ---- Trace files: a header, then blocks. No record spans two, so a ring can drop any block. ----
 */

enum { FORMAT = 1, HEADER_SIZE = 64, AT_STOPPED = 20, AT_PROCESS = 32, CHECKSUM_SIZE = 4 };

static size_t encode_event(uint8_t *record, const IbsEvent *event, uint64_t sequence)
{
    const size_t function_size = strnlen(event->function, IBS_EVENT_FUNCTION_SIZE);
    const size_t text_size = strnlen(event->text, IBS_EVENT_TEXT_SIZE);
    uint8_t *end = put_number(record + 2, 1, (uint64_t)event->provider << 4 | event->level);
    end = put_number(end, 4, event->flags);
    end = put_number(end, 8, sequence);
    end = put_number(end, 8, (uint64_t)event->time_us);
    end = put_number(end, 1, function_size);
    end = put_number(end, 2, text_size);
    end = put_bytes(end, event->function, function_size);
    end = put_bytes(end, event->text, text_size);
    end = put_bytes(end, event->data, IBS_MIN(event->data_size, IBS_EVENT_DATA_SIZE));
    const size_t covered = (size_t)(end - record);
    put_number(record, 2, covered + CHECKSUM_SIZE);
    put_number(end, CHECKSUM_SIZE, crc32(0, record, (uInt)covered));
    return covered + CHECKSUM_SIZE;
}

static int write_event(IbsSink *sink, const IbsEvent *event, uint64_t sequence)
{
    File *file = (File *)sink;
    uint8_t block[IBS_TRACE_BLOCK_SIZE];
    const size_t size = encode_event(block, event, sequence);
    uint64_t start = file->end - HEADER_SIZE;
    if (start % IBS_TRACE_BLOCK_SIZE + size > IBS_TRACE_BLOCK_SIZE)
        start += IBS_TRACE_BLOCK_SIZE - start % IBS_TRACE_BLOCK_SIZE;
    if (file->ring_blocks)
        start %= (uint64_t)file->ring_blocks * IBS_TRACE_BLOCK_SIZE;
    file->end = HEADER_SIZE + start + size;
    if (!file->ring_blocks || start % IBS_TRACE_BLOCK_SIZE)
        return write_at(file, block, size, HEADER_SIZE + start);
    /* A block's first record wipes those of the round before. */
    memset(block + size, 0, sizeof block - size);
    return write_at(file, block, sizeof block, HEADER_SIZE + start);
}

static int close_trace(IbsSink *sink, uint64_t lost)
{
    uint8_t ending[12];
    put_number(put_number(ending, 4, 1), 8, lost);
    const int failure = write_at((File *)sink, ending, sizeof ending, AT_STOPPED);
    const int closing = close_file(sink, lost);
    return failure ? failure : closing;
}

IbsSink *ibs_trace_file_open(const char *path, const char *process, uint32_t ring_blocks)
{
    uint8_t header[HEADER_SIZE] = "IBSTRACE";
    uint8_t *end = put_number(header + 8, 4, FORMAT);
    end = put_number(end, 4, (uint64_t)getpid());
    put_number(end, 4, ring_blocks);
    put_bytes(header + AT_PROCESS, process, strnlen(process, HEADER_SIZE - AT_PROCESS));
    const File model = {.sink = {.event = write_event, .close = close_trace},
                        .end = sizeof header,
                        .ring_blocks = ring_blocks};
    return open_file(path, &model, header);
}

/* ---- Captures: pcap around ERF, which is how Wireshark takes InfiniBand. ---- */

enum {
    PCAP_RECORD_HEADER_SIZE = 16,
    PACKET_SIZE = 8 + 12 + 8 + IB_MAD_SIZE + 6, /* LRH, BTH, DETH, the MAD and two CRCs */
    ERF_SIZE = 16 + PACKET_SIZE,
    LINK_TYPE_ERF = 197,
    ERF_INFINIBAND = 21,
    ERF_VARYING_LENGTH = 4,
    NEXT_IS_BTH = 2,
    UD_SEND_ONLY = 0x64,
    DEFAULT_PKEY = 0xffff,
    MILLION = 1000000,
};

static uint8_t *put_record_headers(uint8_t *end, uint64_t time_us)
{
    const uint64_t seconds = time_us / MILLION;
    const uint64_t fraction = (time_us % MILLION << 32) / MILLION;
    end = put_number(end, 4, seconds);
    end = put_number(end, 4, time_us % MILLION);
    end = put_number(end, 4, ERF_SIZE);
    end = put_number(end, 4, ERF_SIZE);
    end = put_number(end, 8, __builtin_bswap64(seconds << 32 | fraction));
    end = put_number(end, 1, ERF_INFINIBAND);
    end = put_number(end, 1, ERF_VARYING_LENGTH);
    end = put_number(end, 2, ERF_SIZE);
    return put_number(end, 4, PACKET_SIZE);
}

static uint8_t *put_packet_headers(uint8_t *end, const IbsPacket *packet)
{
    end = put_number(end, 1, packet->destination_qp ? 0 : IBS_MANAGEMENT_VL << 4);
    end = put_number(end, 1, (uint64_t)packet->sl << 4 | NEXT_IS_BTH);
    end = put_number(end, 2, packet->destination_lid);
    end = put_number(end, 2, PACKET_SIZE / 4);
    end = put_number(end, 2, packet->source_lid);
    end = put_number(end, 4, (uint64_t)UD_SEND_ONLY << 24 | DEFAULT_PKEY);
    end = put_number(end, 8, (uint64_t)packet->destination_qp << 32);
    end = put_number(end, 4, packet->qkey);
    return put_number(end, 4, packet->source_qp);
}

static int write_packet(IbsSink *sink, const IbsPacket *packet)
{
    File *file = (File *)sink;
    uint8_t record[PCAP_RECORD_HEADER_SIZE + ERF_SIZE] = {0};
    put_bytes(put_packet_headers(put_record_headers(record, (uint64_t)ibs_wall_us()), packet),
              packet->mad, IB_MAD_SIZE);
    const int failure = write_at(file, record, sizeof record, file->end);
    if (!failure)
        file->end += sizeof record;
    else if (ftruncate(file->descriptor, (off_t)file->end)) /* Wireshark refuses half a record */
        return errno;
    return failure;
}

IbsSink *ibs_capture_open(const char *path)
{
    static const uint8_t header[24] = {
        0xa1, 0xb2, 0xc3, 0xd4, 0, 2, 0, 4, [18] = 0xff, 0xff, [23] = LINK_TYPE_ERF};
    const File model = {.sink = {.packet = write_packet, .close = close_file},
                        .end = sizeof header};
    return open_file(path, &model, header);
}
