#include <stdlib.h>
#include <string.h>

#include "legacy/handles.h"

/* Frees the first of a list, and returns the rest. */
static struct fh_attribute *drop(struct fh_attribute *attribute)
{
    struct fh_attribute *next = attribute->next;
    free(attribute->name);
    free(attribute->items);
    free(attribute);
    return next;
}

static void finish_attributes(void *object)
{
    for (struct fh_attribute *each = ((struct fh_attributes *)object)->first; each;)
        each = drop(each);
}

struct fh_pool fh_attribute_sets =
    FH_POOL(FH_KIND_ATTRIBUTES, "aclopAttr", struct fh_attributes, finish_attributes);

aclopAttr *aclopCreateAttr(void)
{
    struct fh_attributes *set = fh_enter(__func__) ? NULL : fh_pool_create(&fh_attribute_sets);
    if (!set)
        return NULL;
    set->first = NULL;
    return fh_publish(set);
}

void aclopDestroyAttr(const aclopAttr *attr)
{
    fh_destroy_handle(__func__, &fh_attribute_sets, attr, "attr");
}

/* Adds an attribute, whose items the caller fills in. */
static aclError add(const aclopAttr *handle, const char *name, enum fh_attribute_kind kind,
                    int64_t size, void **items)
{
    struct fh_attributes *set = fh_find_handle(&fh_attribute_sets, handle, "attr");
    if (!set)
        return ACL_ERROR_INVALID_PARAM;
    FH_TRY(fh_require(name, "attrName"));
    struct fh_attribute *added = malloc(sizeof *added);
    if (!added)
        return fh_out_of_memory("an attribute");
    *added = (struct fh_attribute){NULL, strdup(name), kind, size,
                                   calloc((size_t)size + 1, sizeof(int64_t))};
    if (!added->name || !added->items) {
        drop(added);
        return fh_out_of_memory("an attribute");
    }
    struct fh_attribute **place = &set->first;
    while (*place && strcmp((*place)->name, name) != 0)
        place = &(*place)->next;
    added->next = *place ? drop(*place) : NULL;
    *place = added;
    *items = added->items;
    return 0;
}

static aclError check_list(int size, const void *values)
{
    if (size < 0)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "a list has %d values; that must not be negative",
                       size);
    return size > 0 ? fh_require(values, "values") : 0;
}

static aclError set(const char *call, aclopAttr *attr, const char *name,
                    enum fh_attribute_kind kind, int size, const void *values)
{
    void *items;
    FH_TRY(fh_enter(call));
    FH_TRY(check_list(size, values));
    FH_TRY(add(attr, name, kind, size, &items));
    if (size > 0)
        memcpy(items, values,
               (size_t)size * (kind == FH_OF_FLOATS ? sizeof(float) : sizeof(int64_t)));
    return 0;
}

aclError aclopSetAttrBool(aclopAttr *attr, const char *attrName, uint8_t attrValue)
{
    return set(__func__, attr, attrName, FH_OF_INTEGERS, 1, &(int64_t){attrValue != 0});
}

aclError aclopSetAttrInt(aclopAttr *attr, const char *attrName, int64_t attrValue)
{
    return set(__func__, attr, attrName, FH_OF_INTEGERS, 1, &attrValue);
}

aclError aclopSetAttrDataType(aclopAttr *attr, const char *attrName, aclDataType attrValue)
{
    return set(__func__, attr, attrName, FH_OF_INTEGERS, 1, &(int64_t){attrValue});
}

aclError aclopSetAttrFloat(aclopAttr *attr, const char *attrName, float attrValue)
{
    return set(__func__, attr, attrName, FH_OF_FLOATS, 1, &attrValue);
}

aclError aclopSetAttrListInt(aclopAttr *attr, const char *attrName, int numValues,
                             const int64_t *values)
{
    return set(__func__, attr, attrName, FH_OF_INTEGERS, numValues, values);
}

aclError aclopSetAttrListFloat(aclopAttr *attr, const char *attrName, int numValues,
                               const float *values)
{
    return set(__func__, attr, attrName, FH_OF_FLOATS, numValues, values);
}

aclError aclopSetAttrString(aclopAttr *attr, const char *attrName, const char *attrValue)
{
    void *items;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(attrValue, "attrValue"));
    size_t length = strlen(attrValue);
    FH_TRY(add(attr, attrName, FH_OF_TEXT, (int64_t)length, &items));
    memcpy(items, attrValue, length + 1);
    return 0;
}

aclError aclopSetAttrListBool(aclopAttr *attr, const char *attrName, int numValues,
                              const uint8_t *values)
{
    void *items;
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_list(numValues, values));
    FH_TRY(add(attr, attrName, FH_OF_INTEGERS, numValues, &items));
    for (int i = 0; i < numValues; i++)
        ((int64_t *)items)[i] = values[i] != 0;
    return 0;
}

aclError aclopSetAttrListListInt(aclopAttr *attr, const char *attrName, int numLists,
                                 const int *numValues, const int64_t *const values[])
{
    void *items;
    int64_t size = 0;
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_list(numLists, numValues ? (const void *)values : NULL));
    for (int i = 0; i < numLists; size += numValues[i++])
        FH_TRY(check_list(numValues[i], values[i]));
    FH_TRY(add(attr, attrName, FH_OF_INTEGERS, size, &items));
    int64_t *next = items;
    for (int i = 0; i < numLists; i++)
        for (int j = 0; j < numValues[i]; j++)
            *next++ = values[i][j];
    return 0;
}
