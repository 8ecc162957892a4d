/* The builders of elementwise steps. */
#include "ops/core/builders.h"
#include "ops/core/checks.h"
#include "ops/core/scalar_range.h"
#include "ops/core/scalars.h"

struct map {
    struct fh_lazy lazy;
    enum fh_formula formula;
    aclDataType dtype;
    int input_count;
    fh_value inputs[FH_MAX_INPUTS];
};

static bool is_in_memory(fh_value value)
{
    return value->source != FH_FROM_SCALAR && value->source != FH_FROM_NOWHERE;
}

static bool only_moves(enum fh_formula formula)
{
    return formula == FH_IDENTITY || formula == FH_SELECT;
}

static void add_input(struct fh_step *step, const struct map *map, int position)
{
    fh_value input = map->inputs[position];
    struct fh_formula_input *added = &step->program.instructions->inputs[position];
    added->dtype = input->view.dtype;
    added->is_random = input->is_random;
    if (fh_is_scalar(input)) {
        /* As in PyTorch, x == 0.1 is true of the float16 that is nearest. */
        bool is_rounded = only_moves(map->formula) || fh_gives_bool(map->formula);
        added->operand = 0;
        added->dtype = map->formula == FH_SELECT && position == 0       ? ACL_BOOL
                       : !is_rounded && fh_dtype_in(map->dtype, FH_FLT) ? ACL_FLOAT
                                                                        : map->dtype;
        added->constant = fh_convert_scalar(input, added->dtype);
        return;
    }
    unsigned access = FH_READ | FH_MAY_BE_OUTPUT |
                      (map->formula != FH_SELECT ? 0
                       : position == 0           ? FH_SELECTOR
                                                 : FH_PARTLY_USED);
    added->operand = fh_add_operand(step, input, is_in_memory(input) ? access : 0);
    added->constant = input->is_random ? input->element : (union fh_element){.x64 = {0, 0}};
}

static void add_formula(struct fh_call *call, const struct map *map, fh_value out)
{
    fh_value first = map->inputs[0];
    /* A broadcast of one element is quicker as a formula with a uniform input than as a copy. */
    bool is_copy = map->formula == FH_IDENTITY && is_in_memory(first) &&
                   first->view.dtype == map->dtype && out->view.dtype == map->dtype &&
                   (first->view.count > 1 || out->view.count == 1);
    struct fh_instruction *instruction = fh_plan_memory(call, sizeof *instruction);
    if (!instruction)
        return;
    /* A copy has its program too, in case it is fused. */
    struct fh_step *step = fh_begin_step(call, is_copy ? FH_STEP_COPY : FH_STEP_FORMULA);
    step->program = (struct fh_program){map->dtype, 1, instruction};
    instruction->formula = map->formula;
    instruction->dtype = map->dtype;
    instruction->result_dtype = out->view.dtype;
    instruction->result = fh_add_operand(step, out, FH_WRITE);
    instruction->input_count = map->input_count;
    for (int i = 0; i < map->input_count; i++)
        add_input(step, map, i);
    fh_end_step(call, step);
}

static void add_map(struct fh_call *call, const struct fh_lazy *lazy, fh_value out)
{
    add_formula(call, (const struct map *)lazy, out);
}

static void describe_map(struct fh_call *call, struct map *map, enum fh_formula formula,
                         aclDataType dtype, struct fh_list inputs)
{
    FH_ASSERT(inputs.size > 0 && inputs.size == fh_input_count(formula));
    FH_ASSERT(fh_formula_takes(formula, dtype));
    map->formula = formula;
    map->dtype = dtype;
    map->input_count = (int)inputs.size;
    /* Maps come last, so that their steps are neighbours of this one's and can be fused with it. */
    for (int i = 0; i < inputs.size; i++)
        if (inputs.items[i]->source == FH_FROM_LAZY && inputs.items[i]->lazy->add_steps != add_map)
            fh_materialise(call, inputs.items[i]);
    for (int i = 0; i < inputs.size; i++) {
        map->inputs[i] = fh_materialise(call, inputs.items[i]);
        if (call->status == 0 && fh_is_scalar(map->inputs[i]) && !only_moves(formula))
            map->inputs[i] = fh_widen_for_scalar(call, map->inputs[i], formula, &map->dtype);
    }
}

fh_value fh_map_list(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
                     struct fh_list inputs)
{
    struct map map = {.lazy = {add_map, .broadcasts = true, .converts = true}};
    struct fh_view shape;
    describe_map(call, &map, formula, dtype, inputs);
    shape.rank = 0;
    for (int i = 0; i < inputs.size && call->status == 0; i++)
        fh_succeeds(call, fh_broadcast_with(inputs.items[i], &shape.rank, shape.dims));
    if (call->status != 0)
        return &call->spare;
    fh_value folded = map.dtype == dtype ? fh_fold_scalars(call, formula, dtype, inputs) : NULL;
    return folded ? folded
                  : fh_defer(call, &map.lazy, sizeof map, fh_gives_bool(formula) ? ACL_BOOL : dtype,
                             &shape);
}

FH_HOT_PATH void fh_store_map(struct fh_call *call, fh_value out, enum fh_formula formula,
                              aclDataType dtype, struct fh_list inputs)
{
    struct map map;
    describe_map(call, &map, formula, dtype, inputs);
    add_formula(call, &map, out);
}

fh_value fh_cast(struct fh_call *call, fh_value value, aclDataType dtype)
{
    return value->view.dtype == dtype ? value : fh_map(call, FH_IDENTITY, dtype, value);
}

struct fh_value_data *fh_iota(struct fh_call *call, aclDataType dtype, int rank,
                              const int64_t *dims)
{
    struct fh_value_data *iota = fh_new_value(call, "an iota", FH_FROM_NOWHERE, dtype);
    iota->view.width = 1; /* so that its offsets in bytes are its numbers */
    iota->view.rank = rank;
    memcpy(iota->view.dims, dims, (size_t)rank * sizeof *dims);
    fh_remeasure(&iota->view);
    return iota;
}

fh_value fh_random(struct fh_call *call, aclDataType dtype, const struct fh_view *shape,
                   uint64_t seed, uint64_t sequence)
{
    struct fh_value_data *iota = fh_iota(call, dtype, shape->rank, shape->dims);
    fh_make_dense(&iota->view);
    iota->is_random = true;
    iota->element = (union fh_element){.x64 = {seed, sequence}};
    return iota;
}

FH_HOT_PATH void fh_store_element(struct fh_call *call, fh_value out, union fh_element element)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_FILL);
    fh_add_operand(step, out, FH_WRITE);
    step->value = element;
    fh_end_step(call, step);
}

static void add_store(struct fh_call *call, fh_value out, fh_value value)
{
    const struct fh_lazy *lazy = value->source == FH_FROM_LAZY ? value->lazy : NULL;
    if (lazy && !lazy->materialised &&
        (lazy->broadcasts || fh_same_shape(&value->view, &out->view)) &&
        (lazy->converts || value->view.dtype == out->view.dtype)) {
        lazy->add_steps(call, lazy, out);
    } else if (fh_is_scalar(value)) {
        fh_store_element(call, out, fh_convert_scalar(value, out->view.dtype));
    } else {
        struct map copy = {
            .formula = FH_IDENTITY, out->view.dtype, 1, {fh_materialise(call, value)}};
        add_formula(call, &copy, out);
    }
}

fh_value fh_store(struct fh_call *call, fh_value out, fh_value value)
{
    if (call->status != 0)
        return &call->spare;
    FH_ASSERT(out->source == FH_FROM_WORKSPACE || out->source == FH_FROM_CONSTANTS ||
              (out->source >= 0 && call->plan->arguments[out->source].access & FH_WRITE));
    FH_ASSERT(fh_broadcasts_to(&value->view, out->view.rank, out->view.dims));
    add_store(call, out, value);
    return fh_as_written(call, out);
}

fh_value fh_in_memory(struct fh_call *call, fh_value value)
{
    const struct fh_view *view = &value->view;
    if (is_in_memory(value))
        return fh_materialise(call, value);
    return fh_store(call, fh_temporary(call, view->dtype, view->rank, view->dims), value);
}
