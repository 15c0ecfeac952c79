/* Reads MAD_TAMPER, and finds the rules that match a request. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tamper.h"

enum { AT_PORT_SELECT = 65 };

#define AS_NAME(name) #name,
static const char *const keys[KEY_COUNT] = {TAMPER_KEYS(AS_NAME)};

static struct {
    char *text, *words;
    IbsRule rules[MAX_RULES];
    size_t count;
    uint32_t edition;
    uint64_t random;
} script;

void tamper_refuse(const char *subject)
{
    (void)fprintf(stderr, "MAD_TAMPER: cannot use \"%s\"\n", subject);
    abort();
}

void tamper_find(void *function, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, (const void *)&address, sizeof address);
}

uint64_t tamper_number(const char *text)
{
    char *end;
    const uint64_t value = strtoull(text, &end, 0);
    tamper_require(end != text && strchr(":,", *end), text);
    return value;
}

/* SplitMix64, under which neighbouring seeds have nothing in common. */
uint64_t tamper_random(uint64_t below)
{
    uint64_t value = script.random += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return below ? (value ^ value >> 31) % below : 0;
}

static void parse_word(IbsRule *rule, char *word)
{
    const char *name = strsep(&word, "=");
    IbsKey key = 0;
    while (key < KEY_COUNT && strcmp(name, keys[key]) != 0)
        key++;
    tamper_require(key < KEY_COUNT && rule->edit_count < MAX_EDITS, name);
    rule->values[key] = word ? word : "";
    if (key == KEY_patch || key == KEY_or) {
        rule->edits[rule->edit_count].text = rule->values[key];
        rule->edits[rule->edit_count++].is_or = key == KEY_or;
    }
    if (key == KEY_seed)
        script.random = tamper_number(rule->values[key]);
}

static void load(const char *text)
{
    free(script.text);
    free(script.words);
    script.text = strdup(text);
    script.words = strdup(text);
    tamper_require(script.text && script.words, text);
    script.edition++;
    script.count = 0;
    script.random = 0;
    for (char *rest = script.words, *line; (line = strsep(&rest, ";\n"));) {
        tamper_require(script.count < MAX_RULES, line);
        IbsRule *rule = &script.rules[script.count++];
        *rule = (IbsRule){0};
        for (char *word; (word = strsep(&line, " \t"));) {
            if (*word)
                parse_word(rule, word);
        }
    }
}

IbsChoice tamper_all(void)
{
    const char *text = getenv("MAD_TAMPER");
    text = text ? text : "";
    if (!script.text || strcmp(text, script.text) != 0)
        load(text);
    return (IbsChoice){script.count ? UINT64_MAX >> (MAX_RULES - script.count) : 0, script.edition};
}

IbsRule *tamper_next(IbsChoice *choice)
{
    if (choice->members == 0 || choice->edition != script.edition)
        return NULL;
    IbsRule *rule = &script.rules[__builtin_ctzll(choice->members)];
    choice->members &= choice->members - 1;
    return rule;
}

const char *tamper_value(IbsChoice choice, IbsKey key)
{
    const char *value = NULL;
    for (const IbsRule *rule; (rule = tamper_next(&choice));)
        value = rule->values[key] ? rule->values[key] : value;
    return value;
}

uint64_t tamper_number_or(IbsChoice choice, IbsKey key, uint64_t otherwise)
{
    const char *value = tamper_value(choice, key);
    return value ? tamper_number(value) : otherwise;
}

static bool follows_route(const uint8_t *mad, const char *route)
{
    uint32_t hop = 0;
    while (*route && *route != '*') {
        char *end;
        if (hop == mad[AT_HOPS] || strtoul(route, &end, 10) != mad[AT_EXITS + hop++])
            return false;
        route = end + (*end == ',');
    }
    return *route == '*' || hop == mad[AT_HOPS];
}

static bool matches(IbsRule *rule, void *umad)
{
    const char *const *values = rule->values;
    const uint8_t *mad = umad_get_mad(umad);
    const struct umad_hdr *header = umad_get_mad(umad);
    const ib_mad_addr_t *to = umad_get_mad_addr(umad);
    const uint32_t actual[KEY_route] = {
        header->mgmt_class, be16toh(header->attr_id), header->method,     be32toh(header->attr_mod),
        be16toh(to->lid),   be32toh(to->qpn),         mad[AT_PORT_SELECT]};
    for (IbsKey key = 0; key < KEY_route; key++) {
        if (values[key] && tamper_number(values[key]) != actual[key])
            return false;
    }
    if (values[KEY_route] && (header->mgmt_class != UMAD_CLASS_SUBN_DIRECTED_ROUTE ||
                              !follows_route(mad, values[KEY_route])))
        return false;
    if (values[KEY_chance] && tamper_random(100) >= tamper_number(values[KEY_chance]))
        return false;
    const uint64_t skip = values[KEY_skip] ? tamper_number(values[KEY_skip]) : 0;
    const uint64_t index = rule->matched++;
    return index >= skip && (!values[KEY_times] || index - skip < tamper_number(values[KEY_times]));
}

IbsChoice tamper_match(void *umad)
{
    IbsChoice choice = {0, tamper_all().edition};
    for (size_t i = 0; i < script.count; i++)
        choice.members |= (uint64_t)matches(&script.rules[i], umad) << i;
    return choice;
}
