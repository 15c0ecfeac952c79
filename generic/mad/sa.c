#include "mad/sa.h"

bool ibs_sa_locate(IbsClient *client, IbsSaAddress *address, IbsError *error)
{
    const IbsLocalPort *local = ibs_engine_port(client->engine);
    IbsRequest request = {.attribute = &ibs_attributes[IBS_PORT_INFO],
                          .method = IBS_GET,
                          .modifier = local->smi.number};
    if (!ibs_engine_call(client, &request, error))
        return false;
    address->lid = (uint16_t)ibs_get32(request.data, IB_PORT_SMLID_F);
    address->sl = (uint8_t)ibs_get32(request.data, IB_PORT_SMSL_F);
    if (address->lid == 0 || ibs_get32(request.data, IB_PORT_LID_F) == 0)
        return ibs_fail(error, "SM ABSENT",
                        "no subnet manager has configured %s port %u: start one, such as opensm",
                        local->device, local->number);
    return true;
}

void ibs_sa_match(IbsRequest *query, const char *field_name, uint64_t value)
{
    IbsField field;
    if (ibs_field_find(query->attribute, field_name, &field)) {
        ibs_field_set(&field, query->data, 0, value);
        query->components |= UINT64_C(1) << (field.component - 1);
    }
}
