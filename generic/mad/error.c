#include "mad/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool ibs_fail(IbsError *error, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->kind = kind;
    error->file = NULL;
    error->line = 0;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void ibs_error_append(IbsError *error, const char *format, ...)
{
    const size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}

bool ibs_fail_memory(IbsError *error)
{
    return ibs_fail(error, "MEMORY", "out of memory");
}
