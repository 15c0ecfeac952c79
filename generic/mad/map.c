#include "mad/map.h"

#include <stdlib.h>

static IbsMapEntry *entry_for(const IbsMap *map, uint64_t key)
{
    /* GUIDs and addresses differ in few bits, so mix before masking. */
    const uint64_t mixed = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    size_t index = (size_t)(mixed >> 32) & (map->capacity - 1);
    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

static bool grow(IbsMap *map)
{
    IbsMap larger = {.capacity = map->capacity ? map->capacity * 2 : 64, .count = map->count};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].value)
            *entry_for(&larger, map->entries[i].key) = map->entries[i];
    }
    free(map->entries);
    *map = larger;
    return true;
}

void *ibs_map_get(const IbsMap *map, uint64_t key)
{
    return map->count ? entry_for(map, key)->value : NULL;
}

bool ibs_map_put(IbsMap *map, uint64_t key, void *value)
{
    if (map->count * 2 >= map->capacity && !grow(map))
        return false;
    IbsMapEntry *entry = entry_for(map, key);
    map->count += entry->value == NULL;
    *entry = (IbsMapEntry){key, value};
    return true;
}

void *ibs_map_obtain(IbsMap *map, uint64_t key, size_t size)
{
    void *value = ibs_map_get(map, key);
    if (value)
        return value;
    value = calloc(1, size);
    if (value && ibs_map_put(map, key, value))
        return value;
    free(value);
    return NULL;
}

void ibs_map_clear(IbsMap *map, void (*release)(void *value))
{
    for (size_t i = 0; release && i < map->capacity; i++) {
        if (map->entries[i].value)
            release(map->entries[i].value);
    }
    free(map->entries);
    *map = (IbsMap){0};
}
