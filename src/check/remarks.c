#include "check/remarks.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "check/findings.h"
#include "check/python.h"
#include "check/recent.h"
#include "check/sites.h"

bool fh_takes_remarks;

static struct fh_remarks *remarks;
static unsigned own_family;

void fh_begin_remarks(const struct fh_chip *chip)
{
    if (!remarks && !(remarks = fh_map_shared(FH_REMARKS_VARIABLE, sizeof *remarks)))
        return;
    own_family = chip->family;
    fh_takes_remarks = true;
    snprintf(remarks->chip, sizeof remarks->chip, "%s", chip->name);
}

struct known {
    struct fh_remark_key key;
    const void *origin; /* a Python stack, or else a site */

    bool applies;
    struct fh_remark *remark; /* NULL if the table is full */
};

static int compare_known(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct known, applies));
}

static bool is_rerouted(const struct fh_remark_key *key)
{
    const char *names[FH_MOST_CALLERS], *function = key->rule ? key->rule->rerouted_by : NULL;
    int count = function && !(key->families & own_family) ? fh_find_callers(names) : 0;
    while (count > 0 && !strstr(names[count - 1], function))
        count--;
    return count > 0;
}

/* The last part of the table is kept for what a user must know. */
static struct fh_remark *add_remark(const struct fh_remark_key *key, const char *detail)
{
    unsigned long room = key->kind >= FH_OVERFLOWS ? FH_MOST_REMARKS : FH_MOST_REMARKS / 4 * 3;
    unsigned long index = remarks->count < room ? remarks->count++ : room;
    if (index >= room) {
        remarks->dropped++;
        return NULL;
    }
    struct fh_remark *remark = &remarks->items[index];
    remark->kind = key->kind;
    remark->families = key->families;
    snprintf(remark->call, sizeof remark->call, "%s", key->call);
    snprintf(remark->detail, sizeof remark->detail, "%.*s", (int)strcspn(detail, "\n"), detail);
    snprintf(remark->cure, sizeof remark->cure, "%s", key->cure ? key->cure : "");
    if (key->rule) {
        snprintf(remark->rule, sizeof remark->rule, "%.399s", fh_rule_text(key->rule).chars);
        snprintf(remark->source, sizeof remark->source, "%s", key->rule->source->text);
    }
    fh_find_lines(fh_this_site(), &remark->line, &remark->library_line);
    return remark;
}

static const struct known *recognise(const struct fh_remark_key *key, const char *detail)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *tree;
    const void *stack = fh_python_stack_of_call();
    struct known sought = {*key, .origin = stack ? stack : fh_this_site()};
    pthread_mutex_lock(&lock);
    struct known **found = tfind(&sought, &tree, compare_known);
    struct known *known = found ? *found : malloc(sizeof *known);
    if (!found && known) {
        sought.applies = !is_rerouted(key);
        sought.remark = sought.applies ? add_remark(key, detail) : NULL;
        if (!tsearch(memcpy(known, &sought, sizeof sought), &tree, compare_known)) {
            free(known);
            known = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
    return known;
}

static void fail_own_chip(const struct fh_remark_key *key, const char *detail)
{
    struct fh_text text = {""};
    fh_append(&text, "%s on %s: %.*s", key->call, remarks->chip, (int)strcspn(detail, "\n"),
              detail);
    if (key->rule)
        fh_append(&text, "%s%s", *detail ? "; " : "", fh_rule_text(key->rule).chars);
    fh_keep_recent_finding(key->kind == FH_REFUSED ? "refused-call" : "overflow", text.chars,
                           key->cure ? key->cure : "");
    remarks->own_chip_fails = true;
}

FH_OFF_PATH void fh_remark(const struct fh_remark_key *key, const char *detail)
{
    bool is_failure = key->kind == FH_REFUSED || key->kind == FH_FAILED_HERE;
    if (!fh_takes_remarks || !key->families || (is_failure && fh_is_suppressed(FH_REFUSED_CALL)) ||
        (key->kind == FH_OVERFLOWS && fh_is_suppressed(FH_OVERFLOW)))
        return;
    const struct known *known = recognise(key, detail);
    if (known && known->remark)
        known->remark->times++;
    if (key->kind >= FH_OVERFLOWS && (!known || known->applies)) {
        remarks->failing |= key->families;
        if (key->families & own_family)
            fail_own_chip(key, detail);
    }
}

void fh_remark_on_failure(const char *call)
{
    const char *cause = strchrnul(fh_latest_message(), ' ');
    fh_remark(&(struct fh_remark_key){FH_FAILED_HERE, FH_EVERY_FAMILY, .call = call},
              cause + (*cause == ' '));
}

void fh_count_call(unsigned unconfirmed)
{
    remarks->calls++;
    for (; unconfirmed; unconfirmed &= unconfirmed - 1)
        remarks->unconfirmed_calls[__builtin_ctz(unconfirmed)]++;
}

FH_OFF_PATH void fh_count_device_bytes(int device, int64_t bytes)
{
    static _Atomic int64_t in_use[FH_MAX_DEVICES];
    int64_t now = atomic_fetch_add(&in_use[device], bytes) + bytes, peak = remarks->peak_bytes;
    while (now > peak && !atomic_compare_exchange_weak(&remarks->peak_bytes, &peak, now))
        continue;
}
