/* The .lst files of OpenSM, ibdiagnet and ibdiagnet2: one link a line. */
#include "fabric/read.h"

enum {
    PORTS,
    SYSTEM_GUID,
    NODE_GUID,
    PORT_GUID,
    VENDOR,
    DEVICE,
    REVISION,
    LID,
    NUMBER,
    FIELD_COUNT
};

static const char *const field_names[FIELD_COUNT] = {
    "Ports:", "SystemGUID:", "NodeGUID:", "PortGUID:", "VenID:", "DevID:", "Rev:", "LID:", "PN:"};

typedef struct {
    IbsNodeType type;
    uint64_t fields[FIELD_COUNT];
    const char *description;
    size_t description_length;
} End;

bool ibs_is_lst(const char *line)
{
    return (*line == '{' && strstr(line, " Ports:")) || strstr(line, "} PHY=");
}

static bool take_fields(const char **cursor, End *end, size_t first, size_t last)
{
    for (size_t i = first; i <= last; i++) {
        if (!ibs_take(cursor, field_names[i]) ||
            !ibs_take_number(cursor, 16, UINT64_MAX, &end->fields[i]))
            return false;
    }
    return true;
}

/* The description is not escaped, so it ends only where the rest of the end follows. */
static bool take_description(const char **cursor, End *end)
{
    end->description = *cursor;
    for (const char *close = *cursor; (close = strstr(close, "} LID:")); close++) {
        *cursor = close + 1;
        end->description_length = (size_t)(close - end->description);
        if (take_fields(cursor, end, LID, NUMBER) && ibs_take(cursor, "}"))
            return true;
    }
    return false;
}

static bool take_end(const char **cursor, End *end)
{
    static const char *const types[] = {"CA", "SW", "Rt", NULL};
    const char *word;
    if (!ibs_take(cursor, "{") || ibs_take_word(cursor, &word) < 2)
        return false;
    end->type = (IbsNodeType)(ibs_word_index(types, word, 2) + 1);
    return end->type && take_fields(cursor, end, PORTS, REVISION) && ibs_take(cursor, "{") &&
           take_description(cursor, end);
}

static IbsPort *build_end(IbsReader *reader, const End *end)
{
    const uint64_t *fields = end->fields;
    IbsNode *node = ibs_build_node(reader, end->type, fields[NODE_GUID], fields[PORTS]);
    IbsPort *port = ibs_build_port(reader, node, fields[NUMBER]);
    if (!port || !ibs_build_description(reader, node, end->description, end->description_length))
        return NULL;
    /* OpenSM shifts the second end's device id, and old versions write 0 for it there. */
    const uint64_t device = fields[DEVICE] > UINT16_MAX ? fields[DEVICE] >> 16 : fields[DEVICE];
    if (node->facts[IBS_DEVICE_ID] == 0)
        ibs_node_set(node, IBS_DEVICE_ID, device);
    if (node->facts[IBS_REVISION] == 0)
        ibs_node_set(node, IBS_REVISION, fields[REVISION]);
    ibs_build_node_fact(node, IBS_SYSTEM_GUID, fields[SYSTEM_GUID]);
    ibs_build_node_fact(node, IBS_VENDOR_ID, fields[VENDOR]);
    ibs_build_fact(reader, port, IBS_PORT_GUID, fields[PORT_GUID]);
    ibs_build_fact(reader, port, IBS_LID, fields[LID]);
    return port;
}

typedef struct {
    const char *width, *speed;
    size_t width_length, speed_length;
    int32_t state;
} Link;

static bool take_link(const IbsReader *reader, const char **cursor, Link *link, bool *has_speeds)
{
    static const char *const states[] = {"???", "DWN", "INI", "ARM", "ACT", NULL};
    const char *word;
    if (!ibs_take(cursor, "PHY="))
        return false;
    link->width_length = ibs_take_word(cursor, &link->width);
    if (!ibs_take(cursor, "LOG="))
        return false;
    const size_t length = ibs_take_word(cursor, &word);
    link->state = ibs_word_index(states, word, length);
    /* Files from before DDR have no speeds at all. In any other, a line without one is cut. */
    const bool has_speed = ibs_take(cursor, "SPD=");
    link->speed = "2.5";
    link->speed_length = has_speed ? ibs_take_word(cursor, &link->speed) : strlen(link->speed);
    const bool is_cut = reader->lines.is_unended && *has_speeds && !has_speed;
    *has_speeds |= has_speed;
    return link->state >= 0 && link->speed_length && !is_cut && (has_speed || !**cursor);
}

static void describe_link(IbsReader *reader, IbsPort *port, const Link *link)
{
    ibs_build_rate(reader, port, link->width, link->width_length, link->speed, link->speed_length);
    if (link->state)
        ibs_build_fact(reader, port, IBS_STATE, (uint64_t)link->state);
}

static bool read_link(IbsReader *reader, const char *line, bool *has_speeds, size_t *repeats)
{
    const char *cursor = line;
    End ends[2];
    Link link;
    if (!take_end(&cursor, &ends[0]) || !take_end(&cursor, &ends[1]) ||
        !take_link(reader, &cursor, &link, has_speeds))
        return ibs_fail_line(reader, "a whole link, { end } { end } PHY= LOG= SPD=", line);
    if (link.state == IBS_STATE_DOWN)
        return true;
    IbsPort *from = build_end(reader, &ends[0]);
    IbsPort *to = from ? build_end(reader, &ends[1]) : NULL;
    if (!to)
        return false;
    *repeats += to->is_listed;
    /* The far end is taken to agree until its own line comes, if it ever does. */
    if (!from->peer)
        describe_link(reader, to, &link);
    else if (!from->is_listed && reader->older_links == 0)
        from->known_facts &= ~(1U << IBS_STATE | 1U << IBS_WIDTH | 1U << IBS_SPEED);
    describe_link(reader, from, &link);
    return ibs_build_link(reader, from, to);
}

bool ibs_read_lst(IbsReader *reader)
{
    bool has_speeds = false;
    size_t repeats = 0;
    for (const char *line; (line = ibs_next_record(reader));) {
        if (!read_link(reader, line, &has_speeds, &repeats))
            return false;
    }
    /* OpenSM lists each link from both ends, and the others from one. */
    if (repeats)
        ibs_warn_of_one_ended_links(reader);
    return true;
}
