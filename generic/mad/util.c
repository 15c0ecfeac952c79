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

static uint32_t digit_value(char digit)
{
    const uint32_t decimal = (uint32_t)(digit - '0');
    const uint32_t letter = (uint32_t)((digit | 0x20) - 'a');
    if (decimal < 10)
        return decimal;
    return letter < 6 ? letter + 10 : UINT32_MAX;
}

bool ibs_scan_digits(const char **cursor, uint32_t base, uint64_t *value)
{
    const char *next = *cursor;
    uint64_t sum = 0;
    for (uint32_t digit; (digit = digit_value(*next)) < base; next++) {
        if (__builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    if (next == *cursor)
        return false;
    *cursor = next;
    *value = sum;
    return true;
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
