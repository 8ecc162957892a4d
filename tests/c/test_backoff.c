/* The choice between the thread pool and one thread, on a made-up clock. */
#include "cpu/machine/backoff.h"
#include "support.h"

static const int64_t ALONE = 100 * FH_MICROSECOND, STALL = 8 * FH_MILLISECOND;

struct history {
    struct fh_backoff backoff;
    int64_t now;
};

/* Works for ten seconds, and returns for how long that was without the thread pool. */
static int64_t time_alone(struct history *history, int64_t thread_pool_time, int calls_per_stall)
{
    int64_t total = 0;
    for (int64_t calls = 0, end = history->now + 10 * FH_SECOND; history->now < end;) {
        int64_t start = history->now;
        if (start < history->backoff.next_try) {
            history->now += ALONE;
            total += ALONE;
        } else {
            history->now +=
                calls_per_stall && ++calls % calls_per_stall == 0 ? STALL : thread_pool_time;
            fh_note_thread_pool_time(&history->backoff, start, history->now, ALONE);
        }
    }
    return total;
}

static void rare_stalls_and_slow_wakes_keep_the_thread_pool(void **state)
{
    struct history history = {0};
    assert_int_equal(time_alone(&history, ALONE / 2, 1000), 0);
    assert_int_equal(time_alone(&history, 5 * ALONE, 0), 0);
    fh_note_thread_pool_time(&history.backoff, history.now, history.now + FH_SECOND, ALONE);
    history.now += FH_SECOND;
    assert_int_equal(time_alone(&history, ALONE / 2, 0), 0);
}

static void the_thread_pool_rests_only_while_stalls_are_common(void **state)
{
    struct history history = {0};
    assert_true(time_alone(&history, ALONE / 2, 1) > 9 * FH_SECOND);
    assert_true(time_alone(&history, ALONE / 2, 100) > 9 * FH_SECOND);
    assert_true(time_alone(&history, ALONE / 2, 0) < FH_SECOND / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rare_stalls_and_slow_wakes_keep_the_thread_pool),
        cmocka_unit_test(the_thread_pool_rests_only_while_stalls_are_common),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
