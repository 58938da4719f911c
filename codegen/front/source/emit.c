#include "codegen/front/source/emit.h"

static LaneValue known(uint32_t number) {
    return (LaneValue){.is_known = true, .at = number};
}

LaneValues value_splat(LaneValue lane) {
    LaneValues value;
    for (unsigned i = 0; i < VLEN; i++)
        value.lanes[i] = lane;
    return value;
}

LaneValues value_number(uint32_t number) {
    return value_splat(known(number));
}

LaneValues value_of_window(Word first) {
    LaneValues value;
    for (unsigned i = 0; i < VLEN; i++)
        value.lanes[i] = (LaneValue){.at = first + i};
    return value;
}

// Whether the lanes are all of one sort, and rise by `step`.
static bool is_progression(const LaneValues *value, uint32_t step) {
    LaneValue first = value->lanes[0];
    for (unsigned i = 1; i < VLEN; i++)
        if (value->lanes[i].is_known != first.is_known || value->lanes[i].at != first.at + i * step)
            return false;
    return true;
}

static bool is_uniform(const LaneValues *value) {
    return is_progression(value, 0);
}

static bool is_known(const LaneValues *value) {
    for (unsigned i = 0; i < VLEN; i++)
        if (!value->lanes[i].is_known)
            return false;
    return true;
}

bool value_is_number(const LaneValues *value, uint32_t *number) {
    *number = value->lanes[0].at;
    return value->lanes[0].is_known && is_uniform(value);
}

static void emit_copy(SourceEmitter *emitter, Word to, LaneValue from) {
    if (from.is_known)
        ir_add(&emitter->flow->ir, OP_CONST, to, from.at, 0, 0);
    else
        ir_add(&emitter->flow->ir, OP_OR, to, from.at, from.at, 0);
}

Word emit_word(SourceEmitter *emitter, LaneValue lane) {
    return lane.is_known ? ir_value(&emitter->flow->ir, OP_CONST, lane.at, 0, 0) : lane.at;
}

Word emit_window(SourceEmitter *emitter, const LaneValues *value) {
    Ir *ir = &emitter->flow->ir;
    LaneValue first = value->lanes[0];
    if (is_uniform(value))
        return ir_value(ir, OP_VBROADCAST, emit_word(emitter, first), 0, 0);
    if (!first.is_known && is_progression(value, 1) &&
        ir_block_of(ir, first.at) == ir_block_of(ir, first.at + VLEN - 1))
        return first.at;
    Word window = ir_block(ir, VLEN);
    for (unsigned i = 0; i < VLEN; i++)
        emit_copy(emitter, window + i, value->lanes[i]);
    return window;
}

// One operation on `count` values: scalar if each is the same in all its lanes.
static LaneValues emit_operation(SourceEmitter *emitter, Op scalar, Op vector,
                                 const LaneValues *values, unsigned count) {
    bool is_scalar = true;
    for (unsigned i = 0; i < count; i++)
        is_scalar &= is_uniform(&values[i]);
    Word words[MAX_OPERANDS - 1] = {0};
    for (unsigned i = 0; i < count; i++)
        words[i] =
            is_scalar ? emit_word(emitter, values[i].lanes[0]) : emit_window(emitter, &values[i]);
    Word result =
        ir_value(&emitter->flow->ir, is_scalar ? scalar : vector, words[0], words[1], words[2]);
    return is_scalar ? value_splat((LaneValue){.at = result}) : value_of_window(result);
}

LaneValues emit_binary(SourceEmitter *emitter, Op op, LaneValues a, LaneValues b) {
    LaneValues folded = a;
    bool folds = is_known(&a) && is_known(&b);
    for (unsigned i = 0; i < VLEN && folds; i++)
        folds = op_fold(op, a.lanes[i].at, b.lanes[i].at, 0, &folded.lanes[i].at);
    return folds ? folded
                 : emit_operation(emitter, op, op_vector_form(op), (LaneValues[]){a, b}, 2);
}

LaneValues emit_select(SourceEmitter *emitter, LaneValues condition, LaneValues then,
                       LaneValues otherwise) {
    if (!is_known(&condition))
        return emit_operation(emitter, OP_SELECT, OP_VSELECT,
                              (LaneValues[]){condition, then, otherwise}, 3);
    for (unsigned i = 0; i < VLEN; i++)
        if (!condition.lanes[i].at)
            then.lanes[i] = otherwise.lanes[i];
    return then;
}

void emitter_free(SourceEmitter *emitter) {
    ARRAY_FREE(emitter->cells);
    ARRAY_FREE(emitter->changed);
}

uint32_t cells_push(SourceEmitter *emitter, uint32_t count, uint32_t width, bool can_change) {
    uint32_t first = (uint32_t)emitter->cells.count;
    for (uint32_t i = 0; i < count; i++) {
        ARRAY_PUSH(emitter->cells, (VariableCell){.lane = known(0),
                                                  .state = can_change ? CELL_CHANGED : CELL_FIXED,
                                                  .home = IR_NONE,
                                                  .width = (uint8_t)(i % width ? 0 : width)});
        if (can_change && i % width == 0)
            ARRAY_PUSH(emitter->changed, first + i);
    }
    emitter->work += count;
    return first;
}

// The first cell of the word or vec that a cell is part of.
static VariableCell *element_of(const SourceEmitter *emitter, uint32_t cell) {
    VariableCell *first = &emitter->cells.items[cell];
    while (!first->width)
        first--;
    return first;
}

// After a label nothing is known of a cell. After a conditional jump only numbers are kept, or each
// value would have to outlast the jump twice, at home and where it was made.
static bool is_only_at_home(const SourceEmitter *emitter, const VariableCell *cell) {
    return cell->state == CELL_SAVED &&
           cell->saved_at < (cell->lane.is_known ? emitter->last_label : emitter->clock);
}

// Reads a word or a whole vec into a copy, since the home may change while the value is in use.
static void fetch_element(SourceEmitter *emitter, VariableCell *first) {
    Op copy = first->width == VLEN ? OP_VOR : OP_OR;
    Word words = ir_value(&emitter->flow->ir, copy, first->home, first->home, 0);
    for (unsigned i = 0; i < first->width; i++) {
        if (is_only_at_home(emitter, &first[i])) {
            first[i].lane = (LaneValue){.at = words + i};
            first[i].saved_at = emitter->clock;
        }
    }
}

LaneValue cell_read(SourceEmitter *emitter, uint32_t cell) {
    if (is_only_at_home(emitter, &emitter->cells.items[cell]))
        fetch_element(emitter, element_of(emitter, cell));
    return emitter->cells.items[cell].lane;
}

void cell_write(SourceEmitter *emitter, uint32_t cell, LaneValue lane) {
    VariableCell *written = &emitter->cells.items[cell];
    written->lane = lane;
    if (written->state == CELL_SAVED) {
        written->state = CELL_CHANGED;
        ARRAY_PUSH(emitter->changed, cell);
    }
}

static void save_element(SourceEmitter *emitter, VariableCell *first) {
    unsigned changed = 0;
    LaneValues value = value_number(0);
    for (unsigned i = 0; i < first->width; i++) {
        value.lanes[i] = first[i].lane;
        if (first[i].state == CELL_CHANGED) {
            changed |= 1U << i;
            first[i].state = CELL_SAVED;
            first[i].saved_at = emitter->clock;
        }
    }
    if (changed && first->home == IR_NONE)
        first->home = ir_block(&emitter->flow->ir, first->width);
    if (changed == ALL_LANES) {
        Word window = emit_window(emitter, &value);
        ir_add(&emitter->flow->ir, OP_VOR, first->home, window, window, 0);
        return;
    }
    EACH_LANE (i, changed)
        emit_copy(emitter, first->home + i, value.lanes[i]);
}

static int compare_cells(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

// In the order of the stack, so that the words of an array get homes side by side. The list may
// name a cell twice, or one that has gone out of scope.
static void save_cells(SourceEmitter *emitter) {
    if (emitter->changed.count)
        qsort(emitter->changed.items, emitter->changed.count, sizeof(uint32_t), compare_cells);
    ARRAY_EACH (const uint32_t, cell, emitter->changed)
        if (*cell < emitter->cells.count)
            save_element(emitter, element_of(emitter, *cell));
    emitter->changed.count = 0;
}

static Label prepare_jump(SourceEmitter *emitter, JumpTarget *target) {
    if (!target->is_used)
        *target = (JumpTarget){.is_used = true, .label = flow_label(emitter->flow)};
    save_cells(emitter);
    return target->label;
}

void emit_jump(SourceEmitter *emitter, JumpTarget *target) {
    Label label = prepare_jump(emitter, target);
    ir_add(&emitter->flow->ir, OP_JUMP, label, 0, 0, 0);
}

void emit_jump_if(SourceEmitter *emitter, Word condition, JumpTarget *target) {
    Label label = prepare_jump(emitter, target);
    ir_add(&emitter->flow->ir, OP_COND_JUMP, condition, label, 0, 0);
    emitter->clock++;
}

bool emit_arrival(SourceEmitter *emitter, const JumpTarget *target, bool falls_in) {
    if (!target->is_used)
        return falls_in;
    // What has changed in code that does not run on is forgotten.
    ARRAY_EACH (const uint32_t, cell, emitter->changed) {
        if (falls_in || *cell >= emitter->cells.count)
            continue;
        VariableCell *first = element_of(emitter, *cell);
        for (unsigned i = 0; i < first->width && first->state != CELL_FIXED; i++)
            first[i].state = CELL_SAVED;
    }
    save_cells(emitter);
    flow_place(emitter->flow, target->label);
    emitter->last_label = ++emitter->clock;
    return true;
}

JumpTarget emit_loop_head(SourceEmitter *emitter) {
    JumpTarget head = {.is_used = true, .label = flow_label(emitter->flow)};
    emit_arrival(emitter, &head, true);
    return head;
}
