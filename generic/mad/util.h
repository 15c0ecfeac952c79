/* Small helpers that every layer needs: byte order, the clock, numbers and growing arrays. */
#ifndef IBS_UTIL_H
#define IBS_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IBS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define IBS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IBS_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t ibs_get_be(const uint8_t *bytes, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static inline void ibs_put_be(uint8_t *bytes, size_t count, uint64_t value)
{
    for (size_t i = count; i-- > 0; value >>= 8)
        bytes[i] = (uint8_t)value;
}

static inline uint64_t ibs_all_ones(uint32_t bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* Microseconds on a clock that never steps, and since 1970. */
int64_t ibs_now_us(void);
int64_t ibs_wall_us(void);

/* Of a hex digit; above 15 for any other character. */
static inline uint32_t ibs_digit_value(char digit)
{
    const uint32_t decimal = (uint32_t)(digit - '0');
    const uint32_t letter = (uint32_t)((digit | 0x20) - 'a');
    return decimal < 10 ? decimal : letter < 6 ? letter + 10 : UINT8_MAX;
}

/* Reads digits of a base up to 16, and moves the cursor past them. False if there are none, or too
 * many. Inline, since the readers of large files spend most of their time here. */
static inline bool ibs_scan_digits(const char **cursor, uint32_t base, uint64_t *value)
{
    const char *next = *cursor;
    uint64_t sum = 0;
    for (uint32_t digit; (digit = ibs_digit_value(*next)) < base; next++) {
        if (sum > UINT64_MAX / base || __builtin_add_overflow(sum * base, digit, &sum))
            return false;
    }
    if (next == *cursor)
        return false;
    *cursor = next;
    *value = sum;
    return true;
}

/* The same for a decimal or 0x number. */
bool ibs_scan_number(const char **cursor, uint64_t *value);

/* True if the whole text is one decimal or 0x number. */
bool ibs_parse_number(const char *text, uint64_t *value);

/* Makes room for `needed` elements, new ones zeroed. `array` is the address of their pointer. */
bool ibs_reserve(void *array, size_t *capacity, size_t needed, size_t element_size);

#endif
