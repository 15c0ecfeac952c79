/* Path SLs and SL-to-VL tables: .psl and .slvl. */
#include <inttypes.h>

#include "fabric/read.h"
#include "fabric/wishes.h"

enum { HIGHEST_SL = 15, MAP_BYTES = 8, GUID_TEXT_LENGTH = 18 };

static bool take_guid(const char **cursor, uint64_t *guid)
{
    return strcspn(*cursor, " \t,") == GUID_TEXT_LENGTH && ibs_take(cursor, "0x") &&
           ibs_take_number(cursor, 16, UINT64_MAX, guid);
}

static bool keep_sl(IbsReader *reader, IbsPort *source, uint64_t lid, uint64_t sl)
{
    const size_t block = lid / IBS_LFT_BLOCK_LIDS;
    IbsTable *table = ibs_table_extend(reader->fabric, source, IBS_PIECE_PATH_SLS, block + 1);
    if (!table)
        return ibs_lines_fail(&reader->lines, "out of memory");
    table->data[lid] = (uint8_t)sl;
    table->knowledge[block] = IBS_KNOWN;
    return true;
}

static bool keep_map(IbsReader *reader, IbsNode *node, uint64_t in, uint64_t out,
                     const uint8_t *map)
{
    IbsPort *port = ibs_build_port(reader, node, in) ? ibs_build_port(reader, node, out) : NULL;
    IbsTable *table =
        port ? ibs_table_extend(reader->fabric, port, IBS_PIECE_SL2VL, node->port_count + 1U)
             : NULL;
    if (!table)
        return ibs_lines_fail(&reader->lines, "out of memory");
    memcpy(table->data + in * MAP_BYTES, map, MAP_BYTES);
    table->knowledge[in] = IBS_KNOWN;
    return true;
}

static bool fail_unknown_guid(IbsReader *reader, uint64_t guid)
{
    return ibs_lines_fail(
        &reader->lines,
        "0x%016" PRIx64 " is not in the topology; give files that were saved together", guid);
}

/* ---- .psl: node GUID, LID, SL. ---- */

static bool take_psl_row(const char *cursor, uint64_t *guid, uint64_t *lid, uint64_t *sl)
{
    return take_guid(&cursor, guid) && ibs_take_number(&cursor, 10, IBS_MAX_UNICAST_LID, lid) &&
           ibs_take_number(&cursor, 10, HIGHEST_SL, sl) && !*cursor;
}

bool ibs_is_psl(const char *line)
{
    uint64_t row[3];
    return take_psl_row(line, &row[0], &row[1], &row[2]);
}

bool ibs_read_psl(IbsReader *reader)
{
    IbsNode *node = NULL;
    for (const char *line; (line = ibs_lines_next(&reader->lines));) {
        uint64_t guid;
        uint64_t lid;
        uint64_t sl;
        if (!take_psl_row(line, &guid, &lid, &sl)) {
            if (ibs_is_noise(line))
                continue;
            return ibs_fail_line(reader, "a node GUID, a LID and an SL", line);
        }
        node = node && node->guid == guid ? node : ibs_node_find(reader->fabric, guid);
        if (!(node ? keep_sl(reader, node->ports, lid, sl) : fail_unknown_guid(reader, guid)))
            return false;
    }
    return true;
}

/* ---- .slvl: switch GUID, input, output, eight bytes. ---- */

typedef struct {
    uint64_t guid, in, out;
    uint8_t map[MAP_BYTES];
} MapRow;

static bool take_ports(const char **cursor, MapRow *row)
{
    return ibs_take_number(cursor, 10, IBS_MAX_PORTS, &row->in) &&
           ibs_take_number(cursor, 10, IBS_MAX_PORTS, &row->out);
}

static bool take_slvl_row(const char *cursor, MapRow *row)
{
    if (!take_guid(&cursor, &row->guid) || !take_ports(&cursor, row))
        return false;
    (void)ibs_take(&cursor, "-raw_vl_by_sl"); /* the legacy ibdiagnet's slip */
    for (size_t i = 0; i < MAP_BYTES; i++) {
        uint64_t byte;
        ibs_skip_blanks(&cursor);
        if (strcspn(cursor, " \t") != strlen("0x00") ||
            !ibs_take_number(&cursor, 16, UINT8_MAX, &byte))
            return false;
        row->map[i] = (uint8_t)byte;
    }
    return !*cursor;
}

bool ibs_is_slvl(const char *line)
{
    MapRow row;
    return take_slvl_row(line, &row);
}

bool ibs_read_slvl(IbsReader *reader)
{
    for (const char *line; (line = ibs_next_record(reader));) {
        MapRow row;
        if (!take_slvl_row(line, &row))
            return ibs_fail_line(reader, "a switch GUID, two ports and eight bytes such as 0x01",
                                 line);
        IbsNode *node = ibs_table_owner(reader, row.guid);
        if (!node || !keep_map(reader, node, row.in, row.out, row.map))
            return false;
    }
    return true;
}
