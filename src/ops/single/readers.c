/* What an entry of the table reads on the host: attributes, and inputs that are placed there. */
#include "ops/single/running.h"

static const struct fh_items NO_ITEMS = {"an empty list", 0, {NULL}};

struct fh_list fh_single_inputs(struct fh_call *call, int first)
{
    int size = fh_running(call)->request->input_count - first;
    fh_value *items = IN(first) ? fh_call_memory(call, (size_t)size * sizeof(fh_value)) : NULL;
    for (int i = 0; items && i < size; i++)
        items[i] = IN(first + i);
    return (struct fh_list){"inputs", items ? size : 0, items};
}

int fh_single_output_count(const struct fh_call *call)
{
    return ((const struct fh_running *)call)->request->output_count;
}

bool fh_updates_in_place(const struct fh_call *call)
{
    const struct fh_single_request *request = ((const struct fh_running *)call)->request;
    return request->input_count > 0 && request->output_count > 0 &&
           request->inputs->buffer.data == request->outputs->buffer.data;
}

bool fh_is_host_input(const struct fh_call *call, int position)
{
    const struct fh_single_request *request = ((const struct fh_running *)call)->request;
    return position < request->input_count && request->inputs[position].desc->is_on_host;
}

static bool find_host_input(struct fh_call *call, int position, struct fh_view *view)
{
    const struct fh_single_tensor *tensor = fh_find_input(call, position, 0);
    return tensor &&
           fh_succeeds(call, fh_find_host_view(fh_input_name(call, position), tensor, view));
}

static struct fh_value_data element_of(const char *name, const struct fh_view *view, int64_t i)
{
    struct fh_value_data scalar = {
        name, {NULL, view->dtype, view->width, .count = 1}, .source = FH_FROM_SCALAR};
    memcpy(&scalar.element, view->storage + i * view->width, (size_t)view->width);
    return scalar;
}

fh_value fh_host_scalar(struct fh_call *call, int position)
{
    struct fh_view view;
    if (!find_host_input(call, position, &view))
        return &call->spare;
    const char *name = fh_input_name(call, position);
    if (view.count != 1) {
        fh_succeeds(call,
                    FH_REFUSE("%s has %" PRId64 " elements; it must have one", name, view.count));
        return &call->spare;
    }
    struct fh_value_data scalar = element_of(name, &view, 0);
    return fh_derive(call, &scalar);
}

struct fh_items fh_host_integers(struct fh_call *call, int position)
{
    struct fh_view view;
    if (!find_host_input(call, position, &view))
        return NO_ITEMS;
    const char *name = fh_input_name(call, position);
    int64_t *integers = fh_call_memory(call, (size_t)(view.count + 1) * sizeof *integers);
    for (int64_t i = 0; integers && i < view.count; i++) {
        struct fh_value_data scalar = element_of(name, &view, i);
        integers[i] = (int64_t)fh_convert_scalar(&scalar, ACL_INT64).x64[0];
    }
    return integers ? (struct fh_items){name, view.count, {integers}} : NO_ITEMS;
}

/* `kinds` has a bit for each kind that will do. */
static const struct fh_attribute *find_attribute(struct fh_call *call, const char *name,
                                                 unsigned kinds, bool is_one)
{
    static const char *const nouns[] = {"integers", "floats", "text"};
    const struct fh_attribute *found = fh_running(call)->request->attributes;
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    if (found && call->status == 0 && !(kinds & 1U << found->kind))
        fh_succeeds(call, FH_REFUSE("the attribute %s holds %s; it must hold %s", name,
                                    nouns[found->kind], nouns[31 - __builtin_clz(kinds)]));
    if (found && call->status == 0 && is_one && found->size != 1)
        fh_succeeds(call, FH_REFUSE("the attribute %s has %" PRId64 " numbers; it must have one",
                                    name, found->size));
    return call->status == 0 ? found : NULL;
}

int64_t fh_integer_attribute(struct fh_call *call, const char *name, int64_t otherwise)
{
    const struct fh_attribute *found = find_attribute(call, name, 1U << FH_OF_INTEGERS, true);
    return found ? *(const int64_t *)found->items : otherwise;
}

double fh_real_attribute(struct fh_call *call, const char *name, double otherwise)
{
    const struct fh_attribute *found =
        find_attribute(call, name, 1U << FH_OF_INTEGERS | 1U << FH_OF_FLOATS, true);
    if (!found)
        return otherwise;
    return found->kind == FH_OF_FLOATS ? *(const float *)found->items
                                       : (double)*(const int64_t *)found->items;
}

struct fh_items fh_integers_attribute(struct fh_call *call, const char *name)
{
    const struct fh_attribute *found = find_attribute(call, name, 1U << FH_OF_INTEGERS, false);
    return (struct fh_items){name, found ? found->size : 0, {found ? found->items : NULL}};
}

struct fh_items fh_floats_attribute(struct fh_call *call, const char *name)
{
    const struct fh_attribute *found = find_attribute(call, name, 1U << FH_OF_FLOATS, false);
    return (struct fh_items){name, found ? found->size : 0, {found ? found->items : NULL}};
}

int fh_choice_attribute(struct fh_call *call, const char *name, const char *const *choices)
{
    const struct fh_attribute *found = find_attribute(call, name, 1U << FH_OF_TEXT, false);
    int position = 0;
    if (found)
        fh_succeeds(call, fh_find_word(name, found->items, choices, &position));
    return position;
}

struct fh_items fh_pick_items(struct fh_call *call, struct fh_items list, int size, int first,
                              int step, int count)
{
    static const int64_t zeros[2 * FH_MAX_RANK];
    if (call->status == 0 && list.size != size)
        fh_succeeds(call, FH_REFUSE("%s has %" PRId64 " numbers; it must have %d", list.name,
                                    list.size, size));
    int64_t *picked = fh_call_memory(call, (size_t)(count + 1) * sizeof *picked);
    for (int i = 0; picked && i < count; i++)
        picked[i] = list.integers[first + i * step];
    return (struct fh_items){list.name, count, {picked ? picked : zeros}};
}
