#include "ops/foreach/members.h"

int fh_for_each(struct fh_call *call, fh_member_rule rule, enum fh_formula formula,
                struct fh_members members, struct fh_list out)
{
    const struct fh_list *lists = members.lists;
    int count = 0;
    for (; count < (int)FH_COUNT_OF(members.lists) && lists[count].name; count++)
        FH_TRY(fh_check_same_size(lists[count], lists[0]));
    FH_TRY(fh_check_same_size(out, lists[0]));
    for (int64_t member = 0; member < out.size; member++) {
        fh_value inputs[FH_COUNT_OF(members.lists) + 1];
        FH_TRY(fh_check_listed(call, lists[0].items[member]));
        for (int i = 0; i < count; i++)
            inputs[i] = lists[i].items[member];
        for (int i = 1; i < count; i++)
            if (inputs[i]->view.rank > 0)
                FH_TRY(fh_check_same_shape(inputs[i], inputs[0]));
        inputs[count] = members.scalar;
        FH_TRY(rule(call, formula, (struct fh_list){"", count + (members.scalar != NULL), inputs},
                    out.items[member]));
    }
    return 0;
}
