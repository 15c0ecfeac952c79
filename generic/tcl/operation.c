/* The operations on single attributes: smp, pma and sa. */
#include "tcl/operation.h"

#include <stdlib.h>
#include <string.h>

#include "mad/util.h"
#include "tcl/codec_cmd.h"

enum { ALL_PORTS = 255 };

#define SM_KNOWS_EXTENDED_SPEEDS UINT32_C(0x80000000)

bool ibs_begin_step(IbsOperation *operation, size_t count, IbsStep *then, IbsError *error)
{
    IbsRequest *requests = malloc(IBS_MAX(count, 1U) * sizeof *requests);
    if (!requests)
        return ibs_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        requests[i] = operation->model;
    free(operation->requests);
    operation->requests = requests;
    operation->request_count = count;
    operation->sent = operation->answered = 0;
    operation->then = then;
    return true;
}

bool ibs_conclude(IbsOperation *operation, Tcl_Obj *result)
{
    operation->result = result;
    Tcl_IncrRefCount(result);
    return true;
}

static void select_port(IbsRequest *model, uint32_t port)
{
    IbsField field;
    if (model->attribute->parts[IBS_PART_PORT].most)
        model->modifier |= ibs_modifier(model->attribute, IBS_PART_PORT, port);
    else if (ibs_field_find(model->attribute, "PortSelect", &field))
        ibs_field_set(&field, model->data, 0, port);
}

void ibs_aim(IbsOperation *operation, const IbsPlace *place)
{
    operation->model.target = place->target;
    if (!operation->has_port && place->port != IBS_ANY_PORT)
        select_port(&operation->model, (uint32_t)place->port);
}

Tcl_Obj *ibs_reply_obj(const IbsOperation *operation, const uint8_t *data)
{
    const IbsAttribute *attribute = operation->model.attribute;
    return operation->wants_raw ? Tcl_NewByteArrayObj(data, attribute->size)
                                : ibs_attribute_obj(operation->session->state, attribute, data);
}

/* ---- Steps. ---- */

static bool conclude_with_reply(IbsOperation *operation, IbsError *error)
{
    (void)error;
    return operation->result ||
           ibs_conclude(operation, ibs_reply_obj(operation, operation->requests[0].data));
}

static bool send_model(IbsOperation *operation, IbsError *error)
{
    return ibs_begin_step(operation, 1, conclude_with_reply, error);
}

static bool write_back(IbsOperation *operation, IbsError *error)
{
    IbsRequest *model = &operation->model;
    memcpy(model->data, operation->requests[0].data, sizeof model->data);
    /* Without this bit, a port may take the writer for an old SM and drop its extended speeds. */
    if (model->attribute == &ibs_attributes[IBS_PORT_INFO] &&
        ibs_get32(model->data, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F))
        model->modifier |= SM_KNOWS_EXTENDED_SPEEDS;
    ibs_attribute_neutralize(model->attribute, model->data);
    model->method = IBS_SET;
    IbsEncoding encoding = {model->attribute, model->data, true, 0};
    return ibs_encode_fields(operation->session->state, operation->values, &encoding, error) &&
           send_model(operation, error);
}

static bool read_before_writing(IbsOperation *operation, IbsError *error)
{
    return ibs_begin_step(operation, 1, write_back, error);
}

/* ---- Parsing. ---- */

typedef enum { RAW = IBS_PART_COUNT, MODIFIER, SELECT, SELECT2, AT } Option;

static const char *const option_names[] = {"-port",     "-block",  "-in",      "-position", "-raw",
                                           "-modifier", "-select", "-select2", "-at",       NULL};

static bool apply_part(IbsOperation *operation, IbsPart part, Tcl_Obj *word, IbsError *error)
{
    IbsRequest *model = &operation->model;
    IbsPartLayout layout = model->attribute->parts[part];
    if (part == IBS_PART_PORT && model->attribute->service == IBS_PMA)
        layout.most = ALL_PORTS;
    if (layout.most == 0)
        return ibs_fail(error, "ARGUMENT", "%s takes no %s", model->attribute->name,
                        option_names[part]);
    uint64_t value;
    if (!ibs_get_number(word, option_names[part], layout.least, layout.most, &value, error))
        return false;
    if (part == IBS_PART_PORT)
        select_port(model, (uint32_t)value);
    else
        model->modifier |= ibs_modifier(model->attribute, part, (uint32_t)value);
    return true;
}

static bool apply_select(IbsOperation *operation, size_t option, Tcl_Obj *word, IbsError *error)
{
    const char *name = option == SELECT ? "CounterSelect" : "CounterSelect2";
    IbsField field;
    uint64_t mask = UINT64_MAX;
    if (operation->effect != IBS_RESETS ||
        !ibs_field_find(operation->model.attribute, name, &field))
        return !word || ibs_fail(error, "ARGUMENT", "%s does not apply here", option_names[option]);
    const uint64_t most = ibs_all_ones(ibs_field_bits(&field));
    if (word && !ibs_get_number(word, option_names[option], 0, most, &mask, error))
        return false;
    ibs_field_set(&field, operation->model.data, 0, mask & most);
    return true;
}

static bool apply_option(IbsOperation *operation, size_t option, Tcl_Obj *word, IbsError *error)
{
    if (option < IBS_PART_COUNT)
        return apply_part(operation, (IbsPart)option, word, error);
    if (option == AT) {
        operation->address = word;
        return operation->model.attribute->service == IBS_SA ||
               ibs_fail(error, "ARGUMENT", "-at applies only to the SA");
    }
    if (option != MODIFIER)
        return apply_select(operation, option, word, error);
    uint64_t modifier;
    if (!ibs_get_number(word, option_names[option], 0, UINT32_MAX, &modifier, error))
        return false;
    operation->model.modifier |= (uint32_t)modifier;
    return true;
}

/* Notes in `given` a bit for each option. A word that is no option is the operation's values. */
static bool parse_options(IbsOperation *operation, const IbsArgs *args, uint32_t *given,
                          IbsError *error)
{
    for (Tcl_Size i = 0; i < args->count; i++) {
        size_t option;
        if (Tcl_GetString(args->words[i])[0] != '-' && !operation->values) {
            operation->values = args->words[i];
            continue;
        }
        if (!ibs_get_choice(args->words[i], "option", option_names, sizeof(char *), &option, error))
            return false;
        if (*given >> option & 1)
            return ibs_fail(error, "ARGUMENT", "%s is given twice", option_names[option]);
        *given |= 1U << option;
        if (option != RAW && ++i == args->count)
            return ibs_fail(error, "ARGUMENT", "%s needs a value", option_names[option]);
        if (option != RAW && !apply_option(operation, option, args->words[i], error))
            return false;
    }
    operation->wants_raw = *given >> RAW & 1;
    operation->has_port = *given & (1U << IBS_PART_PORT | 1U << MODIFIER);
    return true;
}

typedef struct {
    const char *name;
    IbsMethod method; /* of the first request */
    IbsEffect effect;
    IbsStep *first_step;
    const char *usage;
} Verb;

static bool check_values(IbsOperation *operation, const Verb *verb, IbsError *error)
{
    IbsRequest *model = &operation->model;
    const bool is_query = model->attribute->service == IBS_SA;
    const bool needs_values = verb->effect == IBS_REWRITES;
    if (!is_query && needs_values != (operation->values != NULL))
        return ibs_fail(error, "ARGUMENT", "wrong # args: should be \"%s\"", verb->usage);
    if (!operation->values)
        return true;
    /* A Set's fields are tried on scratch bytes, so that a bad one is refused before any MAD. */
    _Alignas(8) uint8_t scratch[IBS_DATA_SIZE] = {0};
    IbsEncoding encoding = {model->attribute, is_query ? model->data : scratch, !is_query, 0};
    if (!ibs_encode_fields(operation->session->state, operation->values, &encoding, error))
        return false;
    model->components = encoding.components;
    return true;
}

static bool apply_defaults(IbsOperation *operation, uint32_t given, IbsError *error)
{
    const IbsAttribute *attribute = operation->model.attribute;
    IbsField field;
    if (attribute->parts[IBS_PART_BLOCK].least &&
        !(given & (1U << IBS_PART_BLOCK | 1U << MODIFIER)))
        return ibs_fail(error, "ARGUMENT", "%s needs -block", attribute->name);
    if (operation->effect != IBS_RESETS || given & (1U << SELECT | 1U << SELECT2))
        return true;
    if (!ibs_field_find(attribute, "CounterSelect", &field))
        return ibs_fail(error, "ARGUMENT", "%s holds no counters to reset", attribute->name);
    return apply_select(operation, SELECT, NULL, error) &&
           apply_select(operation, SELECT2, NULL, error);
}

static bool parse(IbsOperation *operation, IbsService service, const Verb *verbs,
                  const IbsArgs *args, IbsError *error)
{
    const Tcl_Size fixed = service == IBS_SA ? 2 : 3;
    size_t row = 0;
    if (args->count && !ibs_get_choice(args->words[0], "method", verbs, sizeof *verbs, &row, error))
        return false;
    const Verb *verb = &verbs[row];
    if (args->count < fixed)
        return ibs_fail(error, "ARGUMENT", "wrong # args: should be \"%s\"", verb->usage);
    operation->model.attribute = ibs_get_attribute(args->words[1], service, error);
    operation->model.method = verb->method;
    operation->effect = verb->effect;
    operation->then = verb->first_step;
    operation->address = service == IBS_SA ? NULL : args->words[2];
    const IbsArgs options = ibs_args_from(args, fixed);
    uint32_t given = 0;
    return operation->model.attribute && parse_options(operation, &options, &given, error) &&
           apply_defaults(operation, given, error) && check_values(operation, verb, error);
}

bool ibs_parse_smp(IbsOperation *operation, const IbsArgs *args, IbsError *error)
{
    static const Verb verbs[] = {
        {"get", IBS_GET, IBS_READS, send_model, "smp get attribute address ?-option value ...?"},
        {"set", IBS_GET, IBS_REWRITES, read_before_writing,
         "smp set attribute address ?-option value ...? fields"},
        {0},
    };
    return parse(operation, IBS_SMP, verbs, args, error);
}

bool ibs_parse_pma(IbsOperation *operation, const IbsArgs *args, IbsError *error)
{
    static const Verb verbs[] = {
        {"get", IBS_GET, IBS_READS, send_model, "pma get attribute address ?-port number? ?-raw?"},
        {"reset", IBS_SET, IBS_RESETS, send_model,
         "pma reset attribute address ?-port number? ?-select mask? ?-select2 mask?"},
        {0},
    };
    return parse(operation, IBS_PMA, verbs, args, error);
}

bool ibs_parse_sa(IbsOperation *operation, const IbsArgs *args, IbsError *error)
{
    static const Verb verbs[] = {
        {"get", IBS_GET, IBS_READS, send_model, "sa get record ?fields? ?-raw?"},
        {"table", IBS_GET_TABLE, IBS_READS, send_model, "sa table record ?fields? ?-raw?"},
        {0},
    };
    return parse(operation, IBS_SA, verbs, args, error);
}
