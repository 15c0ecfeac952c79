/* Byte offsets within a MAD. Only this layer's .c files include it. */
#ifndef IBS_LAYOUT_H
#define IBS_LAYOUT_H

enum {
    AT_CLASS = 1,
    AT_CLASS_VERSION = 2,
    AT_METHOD = 3,
    AT_STATUS = 4,
    AT_HOP_COUNT = 7,
    AT_TRANSACTION_LOW = 12,
    AT_ATTRIBUTE = 16,
    AT_MODIFIER = 20,
    AT_M_KEY = 24,
    AT_RMPP_FLAGS = 26,
    AT_RMPP_SEGMENT = 28,
    AT_ROUTE_LIDS = 32,
    AT_SM_KEY = 36,
    AT_RECORD_WORDS = 44,
    AT_COMPONENTS = 48,
    AT_FIRST_EXIT = 129,
};

#endif
