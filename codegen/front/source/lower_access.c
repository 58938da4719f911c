// Variables and their parts: cells for what lies in scratch, loads and stores for memory.
#include "codegen/front/source/lowering.h"

Location location_in_memory(const Variable *array) {
    return (Location){.in_memory = true,
                      .extent = array->extent,
                      .start = array->address,
                      .offset = value_number(0),
                      .range = {array->address, array->address + extent_words(&array->extent, 0)}};
}

Location lower_variable(SourceLowering *self, const Variable *variable) {
    uint32_t sizes[MAX_RANK] = {0};
    for (uint32_t i = 0; i < variable->sizes.count; i++)
        sizes[i] = lower_constant(self, variable->sizes.items[i]);
    Extent extent = require_extent(&self->escape, variable, sizes, self->emitter.cells.count);
    uint32_t start = cells_push(&self->emitter, extent_words(&extent, 0),
                                type_width(variable->type), variable->is_assigned);
    return (Location){.extent = extent, .start = start, .offset = value_number(0)};
}

static bool mentions(const Expr *expr, const Variable *variable) {
    bool found = expr->variable == variable;
    for (uint32_t i = 0; i < expr->operands.count && !found; i++)
        found = mentions(expr->operands.items[i], variable);
    return found;
}

// An index may become known if a loop around it is written out: one whose counter it names, or else
// the innermost.
static void ask_for_unrolling(SourceLowering *self, const Expr *index) {
    const Variable *chosen = NULL;
    for (const LoopExits *open = self->loop; open; open = open->outer) {
        const Variable *counter = open->loop->variable;
        if (counter && !self->is_written_out[counter->id] && (!chosen || mentions(index, counter)))
            chosen = counter;
    }
    self->should_retry = chosen != NULL;
    if (chosen)
        self->is_written_out[chosen->id] = true;
}

static void require_scratch_index(SourceLowering *self, const Expr *access, uint32_t dimension,
                                  const LaneValues *index, uint32_t count, uint32_t size) {
    const Expr *operand = access->operands.items[dimension];
    for (unsigned i = 0; i < VLEN; i++) {
        if (!index->lanes[i].is_known) {
            ask_for_unrolling(self, operand);
            escape_at(&self->escape, operand->place,
                      "this index must be const, since '%s' %s; only an array in "
                      "memory can be indexed at run time",
                      access->variable->name,
                      access->variable->type == TYPE_CONST ? "is a const table"
                                                           : "lies in scratch");
        }
        require_index(&self->escape, access, dimension, index->lanes[i].at, count, size);
    }
}

// Narrows the location to `count` entries of one dimension.
static void apply_index(SourceLowering *self, Location *location, const Expr *access,
                        uint32_t dimension, uint32_t count) {
    const Expr *operand = access->operands.items[dimension];
    LaneValues index = lower_value(self, operand);
    uint32_t size = location->extent.sizes[dimension];
    uint32_t stride = extent_words(&location->extent, dimension + 1);
    uint32_t number;
    bool is_number = value_is_number(&index, &number);
    lower_step(self, access->place);
    if (!location->in_memory)
        require_scratch_index(self, access, dimension, &index, count, size);
    else if (operand->type == TYPE_CONST)
        require_index(&self->escape, access, dimension, number, count, size);

    uint32_t offset;
    bool is_exact = value_is_number(&location->offset, &offset) && !offset;
    if (is_number && number < size && count <= size - number) {
        location->start += number * stride;
        if (is_exact)
            location->range = (MemoryRange){location->start, location->start + count * stride};
        return;
    }
    if (stride != 1)
        index = emit_binary(&self->emitter, OP_MUL, index, value_number(stride));
    location->offset =
        is_exact ? index : emit_binary(&self->emitter, OP_ADD, location->offset, index);
}

Location lower_location(SourceLowering *self, const Expr *access) {
    Location location = self->locations[access->variable->id];
    uint32_t length = 1;
    if (access->length) {
        length = lower_constant(self, access->length);
        require_range(&self->escape, access->length, "a slice's length", length, 1, VLEN);
    }
    uint32_t indices = access->operands.count;
    for (uint32_t d = 0; d < indices; d++)
        apply_index(self, &location, access, d, d + 1 == indices ? length : 1);
    location.extent = extent_inner(&location.extent, indices);
    location.is_slice = access->length != NULL;
    location.lanes = location.is_slice ? length : type_width(access->type);
    return location;
}

// The address or cell of each lane.
static LaneValues lane_addresses(SourceLowering *self, const Location *location) {
    if (!location->is_slice)
        return emit_binary(&self->emitter, OP_ADD, location->offset, value_number(location->start));
    LaneValues addresses = value_number(0);
    for (uint32_t i = 0; i < location->lanes; i++)
        addresses.lanes[i] =
            emit_binary(&self->emitter, OP_ADD, location->offset, value_number(location->start + i))
                .lanes[0];
    return addresses;
}

static bool is_whole_vector(const Location *location) {
    return location->in_memory && location->is_slice && location->lanes == VLEN;
}

static Word first_address(SourceLowering *self, const Location *location) {
    LaneValues address =
        emit_binary(&self->emitter, OP_ADD, location->offset, value_number(location->start));
    return emit_word(&self->emitter, address.lanes[0]);
}

static void add_access(SourceLowering *self, const Location *location, Op op, Word a, Word b) {
    ir_add(&self->emitter.flow->ir, op, a, b, 0, 0)->memory = location->range;
}

LaneValues lower_read(SourceLowering *self, const Location *location) {
    SourceEmitter *emitter = &self->emitter;
    Word words = location->in_memory ? ir_block(&emitter->flow->ir, location->lanes) : 0;
    if (is_whole_vector(location)) {
        add_access(self, location, OP_VLOAD, words, first_address(self, location));
        return value_of_window(words);
    }
    LaneValues addresses = lane_addresses(self, location);
    LaneValues value = value_number(0);
    for (uint32_t i = 0; i < location->lanes; i++) {
        if (location->in_memory) {
            add_access(self, location, OP_LOAD, words + i, emit_word(emitter, addresses.lanes[i]));
            value.lanes[i] = (LaneValue){.at = words + i};
        } else {
            value.lanes[i] = cell_read(emitter, addresses.lanes[i].at);
        }
    }
    return location->lanes == 1 && !location->is_slice ? value_splat(value.lanes[0]) : value;
}

void lower_write(SourceLowering *self, const Location *location, LaneValues value) {
    SourceEmitter *emitter = &self->emitter;
    if (is_whole_vector(location)) {
        Word window = emit_window(emitter, &value);
        add_access(self, location, OP_VSTORE, first_address(self, location), window);
        return;
    }
    LaneValues addresses = lane_addresses(self, location);
    for (uint32_t i = 0; i < location->lanes; i++) {
        if (location->in_memory) {
            Word address = emit_word(emitter, addresses.lanes[i]);
            add_access(self, location, OP_STORE, address, emit_word(emitter, value.lanes[i]));
        } else {
            cell_write(emitter, addresses.lanes[i].at, value.lanes[i]);
        }
    }
}

LaneValues read_element(SourceLowering *self, uint32_t cell, uint32_t width) {
    LaneValues value;
    for (uint32_t i = 0; i < VLEN; i++)
        value.lanes[i] = cell_read(&self->emitter, cell + i % width);
    return value;
}

void write_element(SourceLowering *self, uint32_t cell, uint32_t width, LaneValues value) {
    for (uint32_t i = 0; i < width; i++)
        cell_write(&self->emitter, cell + i, value.lanes[i]);
}
