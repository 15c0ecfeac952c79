#include "mad/util.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t ibs_now_us(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t ibs_wall_us(void)
{
    return read_clock(CLOCK_REALTIME);
}

bool ibs_scan_number(const char **cursor, uint64_t *value)
{
    const bool hex = (*cursor)[0] == '0' && ((*cursor)[1] | 0x20) == 'x';
    const char *digits = *cursor + (hex ? 2 : 0);
    if (!ibs_scan_digits(&digits, hex ? 16 : 10, value))
        return false;
    *cursor = digits;
    return true;
}

bool ibs_parse_number(const char *text, uint64_t *value)
{
    return ibs_scan_number(&text, value) && *text == '\0';
}

bool ibs_reserve(void *array, size_t *capacity, size_t needed, size_t element_size)
{
    if (needed <= *capacity)
        return true;
    const size_t grown = IBS_MAX(needed, *capacity * 2);
    uint8_t *elements;
    memcpy(&elements, array, sizeof elements);
    elements = reallocarray(elements, grown, element_size);
    if (!elements)
        return false;
    memset(elements + *capacity * element_size, 0, (grown - *capacity) * element_size);
    memcpy(array, &elements, sizeof elements);
    *capacity = grown;
    return true;
}
