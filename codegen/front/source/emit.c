#include "codegen/front/source/emit.h"

static Lane known(uint32_t number) {
    return (Lane){.is_known = true, .at = number};
}

Value value_splat(Lane lane) {
    Value value;
    for (unsigned i = 0; i < VLEN; i++)
        value.lanes[i] = lane;
    return value;
}

Value value_number(uint32_t number) {
    return value_splat(known(number));
}

Value value_of_window(Word first) {
    Value value;
    for (unsigned i = 0; i < VLEN; i++)
        value.lanes[i] = (Lane){.at = first + i};
    return value;
}

// Whether the lanes are all of one sort, and rise by `step`.
static bool is_progression(const Value *value, uint32_t step) {
    Lane first = value->lanes[0];
    for (unsigned i = 1; i < VLEN; i++)
        if (value->lanes[i].is_known != first.is_known || value->lanes[i].at != first.at + i * step)
            return false;
    return true;
}

static bool is_uniform(const Value *value) {
    return is_progression(value, 0);
}

static bool is_known(const Value *value) {
    for (unsigned i = 0; i < VLEN; i++)
        if (!value->lanes[i].is_known)
            return false;
    return true;
}

bool value_is_number(const Value *value, uint32_t *number) {
    *number = value->lanes[0].at;
    return value->lanes[0].is_known && is_uniform(value);
}

static void emit_copy(Emitter *emitter, Word to, Lane from) {
    if (from.is_known)
        ir_add(&emitter->flow->ir, OP_CONST, to, from.at, 0, 0);
    else
        ir_add(&emitter->flow->ir, OP_OR, to, from.at, from.at, 0);
}

Word emit_word(Emitter *emitter, Lane lane) {
    return lane.is_known ? ir_value(&emitter->flow->ir, OP_CONST, lane.at, 0, 0) : lane.at;
}

Word emit_window(Emitter *emitter, const Value *value) {
    Ir *ir = &emitter->flow->ir;
    Lane first = value->lanes[0];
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
static Value emit_operation(Emitter *emitter, Op scalar, Op vector, const Value *values,
                            unsigned count) {
    bool is_scalar = true;
    for (unsigned i = 0; i < count; i++)
        is_scalar &= is_uniform(&values[i]);
    Word words[MAX_OPERANDS - 1] = {0};
    for (unsigned i = 0; i < count; i++)
        words[i] =
            is_scalar ? emit_word(emitter, values[i].lanes[0]) : emit_window(emitter, &values[i]);
    Word result =
        ir_value(&emitter->flow->ir, is_scalar ? scalar : vector, words[0], words[1], words[2]);
    return is_scalar ? value_splat((Lane){.at = result}) : value_of_window(result);
}

Value emit_binary(Emitter *emitter, Op op, Value a, Value b) {
    bool folds = is_known(&a) && is_known(&b);
    for (unsigned i = 0; i < VLEN && op_divides(op); i++)
        folds &= b.lanes[i].at != 0;
    if (!folds)
        return emit_operation(emitter, op, op_vector_form(op), (Value[]){a, b}, 2);
    for (unsigned i = 0; i < VLEN; i++)
        a.lanes[i].at = op_evaluate(op, a.lanes[i].at, b.lanes[i].at, 0);
    return a;
}

Value emit_select(Emitter *emitter, Value condition, Value then, Value otherwise) {
    if (!is_known(&condition))
        return emit_operation(emitter, OP_SELECT, OP_VSELECT, (Value[]){condition, then, otherwise},
                              3);
    for (unsigned i = 0; i < VLEN; i++)
        if (!condition.lanes[i].at)
            then.lanes[i] = otherwise.lanes[i];
    return then;
}

uint32_t cells_push(Emitter *emitter, uint32_t count, uint32_t width, bool can_change) {
    uint32_t first = (uint32_t)emitter->cells.count;
    for (uint32_t i = 0; i < count; i++)
        ARRAY_PUSH(emitter->cells, (Cell){.lane = known(0),
                                          .state = can_change ? CELL_CHANGED : CELL_FIXED,
                                          .home = IR_NONE,
                                          .width = (uint8_t)(i % width ? 0 : width)});
    emitter->work += count;
    return first;
}

// Reads a word or a whole vec into a copy, since the home may change while the value is in use.
static void fetch_element(Emitter *emitter, Cell *first) {
    Op copy = first->width == VLEN ? OP_VOR : OP_OR;
    Word words = ir_value(&emitter->flow->ir, copy, first->home, first->home, 0);
    for (unsigned i = 0; i < first->width; i++) {
        if (first[i].state == CELL_AT_HOME) {
            first[i].lane = (Lane){.at = words + i};
            first[i].state = CELL_SAVED;
        }
    }
}

Lane cell_read(Emitter *emitter, uint32_t cell) {
    Cell *first = &emitter->cells.items[cell];
    if (first->state == CELL_AT_HOME) {
        while (!first->width)
            first--;
        fetch_element(emitter, first);
    }
    return emitter->cells.items[cell].lane;
}

void cell_write(Emitter *emitter, uint32_t cell, Lane lane) {
    Cell *written = &emitter->cells.items[cell];
    written->lane = lane;
    if (written->state != CELL_FIXED)
        written->state = CELL_CHANGED;
}

static void save_element(Emitter *emitter, Cell *first) {
    unsigned changed = 0;
    Value value = value_number(0);
    for (unsigned i = 0; i < first->width; i++) {
        value.lanes[i] = first[i].lane;
        if (first[i].state == CELL_CHANGED) {
            changed |= 1U << i;
            first[i].state = CELL_SAVED;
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

static void save_cells(Emitter *emitter) {
    ARRAY_EACH (Cell, cell, emitter->cells)
        if (cell->width && cell->state != CELL_FIXED)
            save_element(emitter, cell);
    emitter->work += emitter->cells.count;
}

static Label prepare_jump(Emitter *emitter, Target *target) {
    if (!target->is_used)
        *target = (Target){.is_used = true, .label = flow_label(emitter->flow)};
    save_cells(emitter);
    return target->label;
}

void emit_jump(Emitter *emitter, Target *target) {
    Label label = prepare_jump(emitter, target);
    ir_add(&emitter->flow->ir, OP_JUMP, label, 0, 0, 0);
}

void emit_jump_if(Emitter *emitter, Word condition, Target *target) {
    Label label = prepare_jump(emitter, target);
    ir_add(&emitter->flow->ir, OP_COND_JUMP, condition, label, 0, 0);
    // Or each value would have to outlast the jump twice, at home and where it was made.
    ARRAY_EACH (Cell, cell, emitter->cells)
        if (cell->state == CELL_SAVED && !cell->lane.is_known)
            cell->state = CELL_AT_HOME;
}

bool emit_arrival(Emitter *emitter, const Target *target, bool falls_in) {
    if (!target->is_used)
        return falls_in;
    if (falls_in)
        save_cells(emitter);
    flow_place(emitter->flow, target->label);
    ARRAY_EACH (Cell, cell, emitter->cells)
        if (cell->state != CELL_FIXED)
            cell->state = CELL_AT_HOME;
    return true;
}

Target emit_loop_head(Emitter *emitter) {
    Target head = {.is_used = true, .label = flow_label(emitter->flow)};
    emit_arrival(emitter, &head, true);
    return head;
}
