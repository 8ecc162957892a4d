#include "command/backends.h"

#include <string.h>

#include "acl/acl.h"
#include "runtime/backends.h"

const char *backend_names(bool is_json)
{
    static struct fh_text plain, quoted;
    if (!plain.chars[0])
        for (enum fh_backend_choice choice = 0; choice < FH_BACKEND_COUNT; choice++) {
            const struct fh_backend *table = fh_find_backend(choice).table;
            if (!table)
                continue;
            fh_append(&plain, "%s%s", plain.chars[0] ? "," : "", table->name);
            fh_append(&quoted, "%s\"%s\"", quoted.chars[0] ? ", " : "", table->name);
        }
    return is_json ? quoted.chars : plain.chars;
}

/* The kinds that are refused for one reason share a line. */
static void print_lacks(FILE *file, const struct fh_backend *table)
{
    struct fh_text reasons[FH_STEP_KIND_COUNT] = {0};
    for (enum fh_step_kind kind = 0; kind < FH_STEP_KIND_COUNT; kind++)
        if (table->supports(kind) != 0)
            fh_append(&reasons[kind], "%s", strchr(aclGetRecentErrMsg(), ' '));
    for (int first = 0; first < FH_STEP_KIND_COUNT; first++) {
        struct fh_text reason = reasons[first], kinds = {""};
        if (!reason.chars[0])
            continue;
        for (int kind = first; kind < FH_STEP_KIND_COUNT; kind++)
            if (strcmp(reasons[kind].chars, reason.chars) == 0) {
                fh_append_item(&kinds, fh_step_kinds[kind].name);
                reasons[kind].chars[0] = '\0';
            }
        fprintf(file,
                "note: %s may refuse an operator with a step of these kinds: %s. It says:%s\n",
                table->name, kinds.chars, reason.chars);
    }
}

void print_backend_notes(FILE *file)
{
    for (enum fh_backend_choice choice = 0; choice < FH_BACKEND_COUNT; choice++) {
        struct fh_found_backend found = fh_find_backend(choice);
        if (found.table)
            print_lacks(file, found.table);
        else if (found.is_installed)
            fprintf(file, "note: %s\n", found.failure.chars);
    }
}
