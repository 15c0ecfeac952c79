#include "mad/attribute.h"

#include <strings.h>

/* clang-format off */
#define FIELD(name_, field, ...) {.name = (name_), .known_as = (field), __VA_ARGS__}
#define RW(name, field)    FIELD(name, field, .flags = 0)
#define RO(name, field)    FIELD(name, field, .flags = IBS_FIELD_READ_ONLY)
#define KEEP(name, field)  FIELD(name, field, .flags = IBS_FIELD_ZERO_KEEPS)
#define GUID(name, field)  FIELD(name, field, .format = IBS_FORMAT_GUID, .flags = IBS_FIELD_READ_ONLY)
#define KEY(name, field)   FIELD(name, field, .format = IBS_FORMAT_GUID, .flags = IBS_FIELD_SECRET)
#define AT(name_, offset_, bits_, ...) \
    {.name = (name_), .offset = (offset_), .bits = (bits_), __VA_ARGS__}
#define LIST(name, offset, bits, count_, stride_) \
    AT(name, offset, bits, .count = (count_), .stride = (stride_))
#define SA(name, offset, bits, bit)      AT(name, offset, bits, .component = (bit) + 1)
#define SA_AS(kind, name, offset, bits, bit) \
    AT(name, offset, bits, .component = (bit) + 1, .format = IBS_FORMAT_##kind)

static const IbsField node_description[] = {
    AT("NodeString", 0, 512, .format = IBS_FORMAT_TEXT), {0},
};

static const IbsField node_info[] = {
    RO("BaseVersion", IB_NODE_BASE_VERS_F),
    RO("ClassVersion", IB_NODE_CLASS_VERS_F),
    RO("NodeType", IB_NODE_TYPE_F),
    RO("NumPorts", IB_NODE_NPORTS_F),
    GUID("SystemImageGUID", IB_NODE_SYSTEM_GUID_F),
    GUID("NodeGUID", IB_NODE_GUID_F),
    GUID("PortGUID", IB_NODE_PORT_GUID_F),
    RO("PartitionCap", IB_NODE_PARTITION_CAP_F),
    RO("DeviceID", IB_NODE_DEVID_F),
    RO("Revision", IB_NODE_REVISION_F),
    RO("LocalPortNum", IB_NODE_LOCAL_PORT_F),
    RO("VendorID", IB_NODE_VENDORID_F),
    {0},
};

static const IbsField switch_info[] = {
    RO("LinearFDBCap", IB_SW_LINEAR_FDB_CAP_F),
    RO("RandomFDBCap", IB_SW_RANDOM_FDB_CAP_F),
    RO("MulticastFDBCap", IB_SW_MCAST_FDB_CAP_F),
    RW("LinearFDBTop", IB_SW_LINEAR_FDB_TOP_F),
    RW("DefaultPort", IB_SW_DEF_PORT_F),
    RW("DefaultMulticastPrimaryPort", IB_SW_DEF_MCAST_PRIM_F),
    RW("DefaultMulticastNotPrimaryPort", IB_SW_DEF_MCAST_NOT_PRIM_F),
    RW("LifeTimeValue", IB_SW_LIFE_TIME_F),
    KEEP("PortStateChange", IB_SW_STATE_CHANGE_F), /* writing 1 hides the change from the SM */
    RO("OptimizedSLtoVLMappingProgramming", IB_SW_OPT_SLTOVL_MAPPING_F),
    RO("LIDsPerPort", IB_SW_LIDS_PER_PORT_F),
    RO("PartitionEnforcementCap", IB_SW_PARTITION_ENFORCE_CAP_F),
    RO("InboundEnforcementCap", IB_SW_PARTITION_ENF_INB_F),
    RO("OutboundEnforcementCap", IB_SW_PARTITION_ENF_OUTB_F),
    RO("FilterRawInboundCap", IB_SW_FILTER_RAW_INB_F),
    RO("FilterRawOutboundCap", IB_SW_FILTER_RAW_OUTB_F),
    RO("EnhancedPort0", IB_SW_ENHANCED_PORT0_F),
    RW("MulticastFDBTop", IB_SW_MCAST_FDB_TOP_F),
    {0},
};

static const IbsField port_info[] = {
    KEY("M_Key", IB_PORT_MKEY_F),
    FIELD("GidPrefix", IB_PORT_GID_PREFIX_F, .format = IBS_FORMAT_GUID),
    RW("LID", IB_PORT_LID_F),
    RW("MasterSMLID", IB_PORT_SMLID_F),
    RO("CapabilityMask", IB_PORT_CAPMASK_F),
    RO("DiagCode", IB_PORT_DIAG_F),
    RW("M_KeyLeasePeriod", IB_PORT_MKEY_LEASE_F),
    RO("LocalPortNum", IB_PORT_LOCAL_PORT_F),
    KEEP("LinkWidthEnabled", IB_PORT_LINK_WIDTH_ENABLED_F),
    RO("LinkWidthSupported", IB_PORT_LINK_WIDTH_SUPPORTED_F),
    RO("LinkWidthActive", IB_PORT_LINK_WIDTH_ACTIVE_F),
    RO("LinkSpeedSupported", IB_PORT_LINK_SPEED_SUPPORTED_F),
    KEEP("PortState", IB_PORT_STATE_F),
    KEEP("PortPhysicalState", IB_PORT_PHYS_STATE_F),
    KEEP("LinkDownDefaultState", IB_PORT_LINK_DOWN_DEF_F),
    RW("M_KeyProtectBits", IB_PORT_MKEY_PROT_BITS_F),
    RW("LMC", IB_PORT_LMC_F),
    RO("LinkSpeedActive", IB_PORT_LINK_SPEED_ACTIVE_F),
    KEEP("LinkSpeedEnabled", IB_PORT_LINK_SPEED_ENABLED_F),
    RW("NeighborMTU", IB_PORT_NEIGHBOR_MTU_F),
    RW("MasterSMSL", IB_PORT_SMSL_F),
    RO("VLCap", IB_PORT_VL_CAP_F),
    RO("InitType", IB_PORT_INIT_TYPE_F),
    RW("VLHighLimit", IB_PORT_VL_HIGH_LIMIT_F),
    RO("VLArbitrationHighCap", IB_PORT_VL_ARBITRATION_HIGH_CAP_F),
    RO("VLArbitrationLowCap", IB_PORT_VL_ARBITRATION_LOW_CAP_F),
    RW("InitTypeReply", IB_PORT_INIT_TYPE_REPLY_F),
    RO("MTUCap", IB_PORT_MTU_CAP_F),
    RW("VLStallCount", IB_PORT_VL_STALL_COUNT_F),
    RW("HOQLife", IB_PORT_HOQ_LIFE_F),
    RW("OperationalVLs", IB_PORT_OPER_VLS_F), /* not every agent takes 0 for "no change" here */
    RW("PartitionEnforcementInbound", IB_PORT_PART_EN_INB_F),
    RW("PartitionEnforcementOutbound", IB_PORT_PART_EN_OUTB_F),
    RW("FilterRawInbound", IB_PORT_FILTER_RAW_INB_F),
    RW("FilterRawOutbound", IB_PORT_FILTER_RAW_OUTB_F),
    RW("M_KeyViolations", IB_PORT_MKEY_VIOL_F),
    RW("P_KeyViolations", IB_PORT_PKEY_VIOL_F),
    RW("Q_KeyViolations", IB_PORT_QKEY_VIOL_F),
    RO("GUIDCap", IB_PORT_GUID_CAP_F),
    KEEP("ClientReregister", IB_PORT_CLIENT_REREG_F),
    RW("MulticastPKeyTrapSuppressionEnabled", IB_PORT_MCAST_PKEY_SUPR_ENAB_F),
    RW("SubnetTimeOut", IB_PORT_SUBN_TIMEOUT_F),
    RO("RespTimeValue", IB_PORT_RESP_TIME_VAL_F),
    RW("LocalPhyErrors", IB_PORT_LOCAL_PHYS_ERR_F),
    RW("OverrunErrors", IB_PORT_OVERRUN_ERR_F),
    RO("MaxCreditHint", IB_PORT_MAX_CREDIT_HINT_F),
    AT("LinkSpeedExtActive2", 449, 2, .flags = IBS_FIELD_READ_ONLY),
    AT("LinkSpeedExtSupported2", 451, 2, .flags = IBS_FIELD_READ_ONLY),
    AT("LinkSpeedExtEnabled2", 453, 3, .flags = IBS_FIELD_ZERO_KEEPS),
    RO("LinkRoundTripLatency", IB_PORT_LINK_ROUND_TRIP_F),
    RO("CapabilityMask2", IB_PORT_CAPMASK2_F),
    RO("LinkSpeedExtActive", IB_PORT_LINK_SPEED_EXT_ACTIVE_F),
    RO("LinkSpeedExtSupported", IB_PORT_LINK_SPEED_EXT_SUPPORTED_F),
    KEEP("LinkSpeedExtEnabled", IB_PORT_LINK_SPEED_EXT_ENABLED_F),
    {0},
};

static const IbsField guid_info[] = {
    AT("GUIDs", 0, 64, .count = 8, .stride = 64, .format = IBS_FORMAT_GUID), {0},
};
static const IbsField pkey_table[] = {LIST("P_Keys", 0, 16, 32, 16), {0}};
static const IbsField sl2vl_table[] = {LIST("VLs", 0, 4, 16, 4), {0}};
static const IbsField vlarb_table[] = {LIST("VLs", 4, 4, 32, 16), LIST("Weights", 8, 8, 32, 16), {0}};
static const IbsField linear_table[] = {LIST("Ports", 0, 8, 64, 8), {0}};
static const IbsField multicast_table[] = {LIST("PortMasks", 0, 16, 32, 16), {0}};

static const IbsField sm_info[] = {
    FIELD("GUID", IB_SMINFO_GUID_F, .format = IBS_FORMAT_GUID),
    KEY("SM_Key", IB_SMINFO_KEY_F),
    RW("ActCount", IB_SMINFO_ACT_F),
    RW("Priority", IB_SMINFO_PRIO_F),
    RW("SMState", IB_SMINFO_STATE_F),
    {0},
};

static const IbsField port_info_extended[] = {
    RO("CapabilityMask", IB_PORT_EXT_CAPMASK_F),
    RO("FECModeActive", IB_PORT_EXT_FEC_MODE_ACTIVE_F),
    {0},
};

static const IbsField mlnx_port_info[] = {
    KEEP("StateChangeEnable", IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F),
    RO("LinkSpeedSupported", IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F),
    RW("LinkSpeedEnabled", IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F),
    RO("LinkSpeedActive", IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F),
    {0},
};

static const IbsField class_port_info[] = {
    RO("BaseVersion", IB_CPI_BASEVER_F),
    RO("ClassVersion", IB_CPI_CLASSVER_F),
    RO("CapabilityMask", IB_CPI_CAPMASK_F),
    RO("CapabilityMask2", IB_CPI_CAPMASK2_F),
    RO("RespTimeValue", IB_CPI_RESP_TIME_VALUE_F),
    AT("RedirectGID", 64, 128, .format = IBS_FORMAT_GID, .flags = IBS_FIELD_READ_ONLY),
    RO("RedirectTC", IB_CPI_REDIRECT_TC_F),
    RO("RedirectSL", IB_CPI_REDIRECT_SL_F),
    RO("RedirectFL", IB_CPI_REDIRECT_FL_F),
    RO("RedirectLID", IB_CPI_REDIRECT_LID_F),
    RO("RedirectP_Key", IB_CPI_REDIRECT_PKEY_F),
    RO("RedirectQP", IB_CPI_REDIRECT_QP_F),
    RO("RedirectQ_Key", IB_CPI_REDIRECT_QKEY_F),
    {0},
};

static const IbsField port_counters[] = {AT("QP1Dropped", IBS_QP1_DROPPED_BYTE * 8, 16, .flags = 0), {0}};

static const IbsField selectors[] = {
    RW("PortSelect", IB_PC_PORT_SELECT_F), RW("CounterSelect", IB_PC_COUNTER_SELECT_F), {0},
};

static const IbsField node_record[] = {
    SA("LID", 0, 16, 0),
    SA("BaseVersion", 32, 8, 2),
    SA("ClassVersion", 40, 8, 3),
    SA("NodeType", 48, 8, 4),
    SA("NumPorts", 56, 8, 5),
    SA_AS(GUID, "SystemImageGUID", 64, 64, 6),
    SA_AS(GUID, "NodeGUID", 128, 64, 7),
    SA_AS(GUID, "PortGUID", 192, 64, 8),
    SA("PartitionCap", 256, 16, 9),
    SA("DeviceID", 272, 16, 10),
    SA("Revision", 288, 32, 11),
    SA("LocalPortNum", 320, 8, 12),
    SA("VendorID", 328, 24, 13),
    SA_AS(TEXT, "NodeDescription", 352, 512, 14),
    {0},
};

/* PortInfo itself follows at byte 4; the decoder adds its fields. */
static const IbsField port_info_record[] = {SA("EndportLID", 0, 16, 0), SA("PortNum", 16, 8, 1), {0}};

static const IbsField link_record[] = {
    SA("FromLID", 0, 16, 0), SA("FromPort", 16, 8, 1), SA("ToPort", 24, 8, 2), SA("ToLID", 32, 16, 3),
    {0},
};

static const IbsField path_record[] = {
    SA_AS(GUID, "ServiceID", 0, 64, 1),
    SA_AS(GID, "DGID", 64, 128, 2),
    SA_AS(GID, "SGID", 192, 128, 3),
    SA("DLID", 320, 16, 4),
    SA("SLID", 336, 16, 5),
    SA("RawTraffic", 352, 1, 6),
    SA("FlowLabel", 356, 20, 8),
    SA("HopLimit", 376, 8, 9),
    SA("TClass", 384, 8, 10),
    SA("Reversible", 392, 1, 11),
    SA("NumbPath", 393, 7, 12),
    SA("P_Key", 400, 16, 13),
    SA("QoSClass", 416, 12, 14),
    SA("SL", 428, 4, 15),
    SA("MTUSelector", 432, 2, 16),
    SA("MTU", 434, 6, 17),
    SA("RateSelector", 440, 2, 18),
    SA("Rate", 442, 6, 19),
    SA("PacketLifeTimeSelector", 448, 2, 20),
    SA("PacketLifeTime", 450, 6, 21),
    SA("Preference", 456, 8, 22),
    {0},
};

static const IbsField mc_member_record[] = {
    SA_AS(GID, "MGID", 0, 128, 0),
    SA_AS(GID, "PortGID", 128, 128, 1),
    SA("Q_Key", 256, 32, 2),
    SA("MLID", 288, 16, 3),
    SA("MTUSelector", 304, 2, 4),
    SA("MTU", 306, 6, 5),
    SA("TClass", 312, 8, 6),
    SA("P_Key", 320, 16, 7),
    SA("RateSelector", 336, 2, 8),
    SA("Rate", 338, 6, 9),
    SA("PacketLifeTimeSelector", 344, 2, 10),
    SA("PacketLifeTime", 346, 6, 11),
    SA("SL", 352, 4, 12),
    SA("FlowLabel", 356, 20, 13),
    SA("HopLimit", 376, 8, 14),
    SA("Scope", 384, 4, 15),
    SA("JoinState", 388, 4, 16),
    SA("ProxyJoin", 392, 1, 17),
    {0},
};

#define SMP(name_, id_, fields_, ...) \
    {.name = (name_), .service = IBS_SMP, .id = (id_), .size = 64, .fields = (fields_), __VA_ARGS__}
#define PMA(name_, id_, dump_, ...) \
    {.name = (name_), .service = IBS_PMA, .id = (id_), .size = 192, .dump = (dump_), __VA_ARGS__}
#define COUNTERS(name_, id_, dump_, first, end) \
    PMA(name_, id_, mad_dump_perfcounters_##dump_, .fields = selectors, .runs = {{first, end}})
#define COUNTER_RUN(name_, id_, dump_, run) \
    COUNTERS(name_, id_, dump_, IB_PC_##run##_FIRST_F, IB_PC_##run##_LAST_F)
#define RECORD(name_, id_, size_, fields_) \
    {.name = (name_), .service = IBS_SA, .id = (id_), .size = (size_), .fields = (fields_)}
#define PORT_AT(shift) [IBS_PART_PORT] = {shift, 0, 254}
#define BLOCKS(least, most) [IBS_PART_BLOCK] = {0, least, most}

const IbsAttribute ibs_attributes[] = {
    [IBS_NODE_DESCRIPTION] = SMP("NodeDescription", 0x10, node_description, .alias = "NodeDesc"),
    [IBS_NODE_INFO] = SMP("NodeInfo", 0x11, node_info, .dump = mad_dump_nodeinfo),
    [IBS_SWITCH_INFO] = SMP("SwitchInfo", 0x12, switch_info, .dump = mad_dump_switchinfo),
    [IBS_GUID_INFO] = SMP("GUIDInfo", 0x14, guid_info, .parts = {BLOCKS(0, 31)}),
    [IBS_PORT_INFO] = SMP("PortInfo", 0x15, port_info, .parts = {PORT_AT(0)}),
    [IBS_PKEY_TABLE] = SMP("P_KeyTable", 0x16, pkey_table, .alias = "P_Key",
                           .parts = {PORT_AT(16), BLOCKS(0, 2047)}),
    [IBS_SL2VL_TABLE] = SMP("SLtoVLMappingTable", 0x17, sl2vl_table, .alias = "SL2VL",
                            .parts = {PORT_AT(0), [IBS_PART_IN] = {8, 0, 254}}),
    [IBS_VLARB_TABLE] = SMP("VLArbitrationTable", 0x18, vlarb_table, .alias = "VLArbitration",
                            .parts = {PORT_AT(0), [IBS_PART_BLOCK] = {16, 1, 4}}),
    [IBS_LINEAR_TABLE] = SMP("LinearForwardingTable", 0x19, linear_table, .alias = "LFT",
                             .parts = {BLOCKS(0, 767)}),
    [IBS_MULTICAST_TABLE] = SMP("MulticastForwardingTable", 0x1b, multicast_table, .alias = "MFT",
                                .parts = {BLOCKS(0, 511), [IBS_PART_POSITION] = {28, 0, 15}}),
    [IBS_SM_INFO] = SMP("SMInfo", 0x20, sm_info, .alias = NULL),
    [IBS_PORT_INFO_EXTENDED] = SMP("PortInfoExtended", 0x33, port_info_extended, .parts = {PORT_AT(0)}),
    [IBS_MLNX_PORT_INFO] = SMP("MlnxExtPortInfo", 0xff90, mlnx_port_info, .parts = {PORT_AT(0)}),

    [IBS_CLASS_PORT_INFO] = PMA("ClassPortInfo", 0x01, mad_dump_classportinfo, .fields = class_port_info),
    [IBS_PORT_COUNTERS] = PMA("PortCounters", 0x12, mad_dump_perfcounters,
        .fields = port_counters, .runs = {{IB_PC_FIRST_F, IB_PC_LAST_F}}),
    [IBS_PORT_COUNTERS_EXTENDED] = PMA("PortCountersExtended", 0x1d, mad_dump_perfcounters_ext,
        .runs = {{IB_PC_EXT_FIRST_F, IB_PC_EXT_LAST_F}, {IB_PC_EXT_COUNTER_SELECT2_F, IB_PC_EXT_ERR_LAST_F}}),

    [IBS_NODE_RECORD] = RECORD("NodeRecord", 0x11, 108, node_record),
    [IBS_PORT_INFO_RECORD] = RECORD("PortInfoRecord", 0x12, 68, port_info_record),
    [IBS_LINK_RECORD] = RECORD("LinkRecord", 0x20, 6, link_record),
    [IBS_PATH_RECORD] = RECORD("PathRecord", 0x35, 64, path_record),
    [IBS_MC_MEMBER_RECORD] = RECORD("MCMemberRecord", 0x38, 52, mc_member_record),

    PMA("PortSamplesControl", 0x10, mad_dump_portsamples_control, .runs = {{IB_PSC_OPCODE_F, IB_PSC_LAST_F}}),
    COUNTERS("PortRcvErrorDetails", 0x15, rcv_err, IB_PC_RCV_LOCAL_PHY_ERR_F, IB_PC_RCV_ERR_LAST_F),
    COUNTERS("PortXmitDiscardDetails", 0x16, xmt_disc, IB_PC_XMT_INACT_DISC_F, IB_PC_XMT_DISC_LAST_F),
    COUNTER_RUN("PortOpRcvCounters", 0x17, port_op_rcv_counters, PORT_OP_RCV_COUNTERS),
    COUNTER_RUN("PortFlowCtlCounters", 0x18, port_flow_ctl_counters, PORT_FLOW_CTL_COUNTERS),
    COUNTER_RUN("PortVLOpPackets", 0x19, port_vl_op_packet, PORT_VL_OP_PACKETS),
    COUNTER_RUN("PortVLOpData", 0x1a, port_vl_op_data, PORT_VL_OP_DATA),
    COUNTER_RUN("PortVLXmitFlowCtlUpdateErrors", 0x1b, port_vl_xmit_flow_ctl_update_errors,
        PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS),
    COUNTER_RUN("PortVLXmitWaitCounters", 0x1c, port_vl_xmit_wait_counters, PORT_VL_XMIT_WAIT_COUNTERS),
    /* One attribute in two layouts; the port's FEC mode says which applies. */
    PMA("PortExtendedSpeedsCounters", 0x1f, mad_dump_port_ext_speeds_counters,
        .runs = {{IB_PESC_PORT_SELECT_F, IB_PESC_LAST_F}}),
    PMA("PortExtendedSpeedsCountersRSFEC", 0x1f, mad_dump_port_ext_speeds_counters_rsfec_active,
        .runs = {{IB_PESC_RSFEC_FIRST_F, IB_PESC_RSFEC_LAST_F}}),
    COUNTER_RUN("SwPortVLCongestion", 0x30, sw_port_vl_congestion, SW_PORT_VL_CONGESTION),
    COUNTER_RUN("PortRcvConCtrl", 0x31, rcv_con_ctrl, RCV_CON_CTRL),
    COUNTER_RUN("PortSLRcvFECN", 0x32, sl_rcv_fecn, SL_RCV_FECN),
    COUNTER_RUN("PortSLRcvBECN", 0x33, sl_rcv_becn, SL_RCV_BECN),
    COUNTER_RUN("PortXmitConCtrl", 0x34, xmit_con_ctrl, XMIT_CON_CTRL),
    COUNTER_RUN("PortVLXmitTimeCong", 0x35, vl_xmit_time_cong, VL_XMIT_TIME_CONG),
    COUNTER_RUN("PortXmitDataSL", 0x36, xmt_sl, XMT_DATA_SL),
    COUNTER_RUN("PortRcvDataSL", 0x37, rcv_sl, RCV_DATA_SL),
    {0},
};
/* clang-format on */

const IbsAttribute *ibs_attribute_find(const char *name)
{
    for (const IbsAttribute *attribute = ibs_attributes; attribute->name; attribute++) {
        if (strcasecmp(name, attribute->name) == 0 ||
            (attribute->alias && strcasecmp(name, attribute->alias) == 0))
            return attribute;
    }
    return NULL;
}
