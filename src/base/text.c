#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fh_append(struct fh_text *text, const char *format, ...)
{
    size_t used = strlen(text->chars);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->chars + used, sizeof text->chars - used, format, arguments);
    va_end(arguments);
}

void fh_append_item(struct fh_text *text, const char *item)
{
    fh_append(text, "%s%s", text->chars[0] ? ", " : "", item);
}

struct fh_text fh_list_text(const int64_t *values, int64_t count)
{
    enum { MOST_SHOWN = 16 };
    struct fh_text text = {"["};
    for (int64_t i = 0; i < count && i < MOST_SHOWN; i++)
        fh_append(&text, "%s%" PRId64, i ? ", " : "", values[i]);
    fh_append(&text, "%s]", count > MOST_SHOWN ? ", ..." : "");
    return text;
}
