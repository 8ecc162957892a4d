#include "ops/matmul/einsum_equation.h"

#include "base/integers.h"
#include "ops/core/checks.h"

enum { FIRST_LETTER = FH_MAX_RANK };

/* Some letters, and perhaps an ellipsis before one of them or at the end. */
struct derived {
    struct fh_labels letters;
    int ellipsis; /* or -1 */
};

static int label_of(char letter)
{
    return letter >= 'A' && letter <= 'Z'   ? FIRST_LETTER + letter - 'A'
           : letter >= 'a' && letter <= 'z' ? FIRST_LETTER + 26 + letter - 'a'
                                            : -1;
}

/* Stops at the first character that cannot belong to it. */
static struct derived read_k(const char **next)
{
    struct derived derived = {.ellipsis = -1};
    for (;; ++*next)
        if (label_of(**next) >= 0 && derived.letters.rank < FH_MAX_RANK) {
            derived.letters.of_axis[derived.letters.rank++] = label_of(**next);
        } else if (derived.ellipsis < 0 && strncmp(*next, "...", 3) == 0) {
            derived.ellipsis = derived.letters.rank;
            *next += 2;
        } else if (**next != ' ') {
            return derived;
        }
}

static struct fh_labels expand(struct derived derived, int rank)
{
    struct fh_labels labels = {.rank = rank};
    int hidden = rank - derived.letters.rank, end = derived.ellipsis + hidden;
    for (int axis = 0; axis < rank; axis++)
        labels.of_axis[axis] = axis < derived.ellipsis ? derived.letters.of_axis[axis]
                               : axis < end            ? FIRST_LETTER - (end - axis)
                                                       : derived.letters.of_axis[axis - hidden];
    return labels;
}

static int take_sizes(fh_value tensor, const struct fh_labels *labels, int64_t *sizes, int *uses)
{
    const int64_t *dims = tensor->view.dims;
    for (int axis = 0; axis < labels->rank; axis++) {
        int label = labels->of_axis[axis];
        bool fits = sizes[label] == 1 || dims[axis] == 1 || dims[axis] == sizes[label];
        for (int earlier = 0; earlier < axis; earlier++)
            fits = fits && (labels->of_axis[earlier] != label || dims[earlier] == dims[axis]);
        if (!fits)
            return FH_REFUSE("%s has shape %s; axis %d must have the size that its label has "
                             "elsewhere in equation",
                             tensor->name, fh_shape_text(tensor).chars, axis);
        sizes[label] = dims[axis] == 1 ? sizes[label] : dims[axis];
        uses[label]++;
    }
    return 0;
}

static int refuse_equation(const char *text, const char *rule)
{
    return FH_REFUSE("equation is \"%.100s\"; %s", text, rule);
}

/* With no arrow, the result has the ellipsis and then the letters that occur once. */
static int read_result(const char *text, const char *next, int *uses, int hidden,
                       struct fh_labels *result)
{
    static const char *const rank_rule = "its result must have a rank of at most 8";
    struct derived derived = {.ellipsis = 0};
    bool has_arrow = strncmp(next, "->", 2) == 0;
    if (has_arrow) {
        next += 2;
        derived = read_k(&next);
    }
    if (*next != '\0')
        return refuse_equation(text, "it must have a term of up to 8 letters for each tensor, "
                                     "with commas between, and then perhaps -> and one more");
    for (int label = FIRST_LETTER; !has_arrow && label < FH_LABEL_COUNT; label++) {
        if (uses[label] == 1 && derived.letters.rank == FH_MAX_RANK)
            return refuse_equation(text, rank_rule);
        if (uses[label] == 1)
            derived.letters.of_axis[derived.letters.rank++] = label;
    }
    for (int i = 0; i < derived.letters.rank; uses[derived.letters.of_axis[i++]] = 0)
        if (uses[derived.letters.of_axis[i]] == 0)
            return refuse_equation(text,
                                   "each letter of its result must be a tensor's, and not repeat");
    int rank = derived.letters.rank + (derived.ellipsis < 0 ? 0 : hidden);
    if (rank > FH_MAX_RANK)
        return refuse_equation(text, rank_rule);
    *result = expand(derived, rank);
    return 0;
}

int fh_read_equation(const char *text, struct fh_list tensors, struct fh_equation *equation)
{
    int uses[FH_LABEL_COUNT] = {0}, hidden = 0;
    const char *next = text;
    FH_TRY(
        fh_check_supported("the number of tensors", tensors.size, 1, FH_MOST_FACTORS, "1 to 16"));
    for (int label = 0; label < FH_LABEL_COUNT; label++)
        equation->sizes[label] = 1;
    for (int i = 0; i < tensors.size; i++) {
        fh_value tensor = tensors.items[i];
        if (i > 0 && *next++ != ',')
            return refuse_equation(text, "it must have a term of up to 8 letters for each tensor");
        struct derived derived = read_k(&next);
        int letters = derived.letters.rank;
        FH_TRY(fh_check_rank(tensor, letters, derived.ellipsis < 0 ? letters : FH_MAX_RANK));
        hidden = (int)fh_max(hidden, tensor->view.rank - letters);
        equation->operands[i] = expand(derived, tensor->view.rank);
        FH_TRY(take_sizes(tensor, &equation->operands[i], equation->sizes, uses));
    }
    return read_result(text, next, uses, hidden, &equation->result);
}
