#include "codegen/backend/picks.h"

static bool is_shifted(const PickBuffer *buffer, unsigned lane) {
    return buffer->width == 1 && lane % 2 == 0;
}

uint32_t pick_slot_address(const PickBuffer *buffer, unsigned lane) {
    // An odd number is its own inverse modulo 8.
    return buffer->address + pick_lane_of_slot(buffer->width, lane) * buffer->width;
}

void pick_make_misses(Ir *ir, PickBuffer *buffer, Word odd_lanes) {
    buffer->misses = ir_value(ir, OP_VSELECT, odd_lanes, buffer->dump, buffer->slots - 1);
}

MemoryRange pick_buffer_range(uint32_t address, uint32_t width) {
    if (width == 1)
        return (MemoryRange){address - 1, address + (VLEN - 2) + VLEN};
    return (MemoryRange){address, address + (VLEN - 1) * width + VLEN};
}

Pick pick_start(const PickBuffer *buffer, LaneMask lanes) {
    return (Pick){.buffer = *buffer, .lanes = lanes, .addresses = {buffer->slots}};
}

static Word choose(Ir *ir, const Pick *pick, Word flag, Word if_set, Word if_clear) {
    Word chosen = ir_value(ir, OP_VSELECT, flag, if_set, if_clear);
    ARRAY_LAST(ir->ops).lanes = pick->lanes;
    return chosen;
}

void pick_add_condition(Ir *ir, Pick *pick, Word flag, LaneMask inverted) {
    const PickBuffer *buffer = &pick->buffer;
    uint32_t bit = pick->conditions++;
    if (bit == 0) {
        // A shifted store that hits its slot takes the lower word, which is a choice of 0.
        bool hits_if_set = inverted & 1;
        pick->inverted[0] = hits_if_set ? inverted : (LaneMask)~inverted;
        pick->addresses[1] = hits_if_set ? choose(ir, pick, flag, buffer->slots, buffer->misses)
                                         : choose(ir, pick, flag, buffer->misses, buffer->slots);
        return;
    }
    pick->inverted[bit] = inverted;
    for (uint32_t set = 0; set < 1U << bit; set++)
        pick->addresses[set | 1U << bit] =
            choose(ir, pick, flag, pick->addresses[set], buffer->dump);
}

// The choice under which just the conditions of this set enable a store.
static uint32_t choice_of(const Pick *pick, unsigned lane, uint32_t set) {
    for (uint32_t bit = 0; bit < pick->conditions; bit++)
        set ^= (pick->inverted[bit] >> lane & 1U) << bit;
    return set;
}

// Every store that the flags enable lands, and the right one, which needs the most, comes last.
static void fill_slot(Ir *ir, const Pick *pick, const PickSources *sources, unsigned lane) {
    const PickBuffer *buffer = &pick->buffer;
    uint32_t slot = pick_slot_address(buffer, lane);
    bool shifts = is_shifted(buffer, lane);
    bool is_vector = shifts || buffer->width > 1;
    for (uint32_t set = shifts; set < 1U << pick->conditions; set += 1 + shifts) {
        IrOp *store = ir_add(ir, is_vector ? OP_VSTORE : OP_STORE, pick->addresses[set] + lane,
                             sources->runs[lane][choice_of(pick, lane, set)], 0, 0);
        store->lanes = first_lanes(buffer->width + shifts);
        store->memory = (MemoryRange){slot - shifts, slot + (is_vector ? VLEN : 1)};
    }
}

// A vector spills into the slots above, so they are filled from the lowest up.
void pick_store(Ir *ir, const Pick *pick, const PickSources *sources) {
    const PickBuffer *buffer = &pick->buffer;
    for (unsigned slot = 0; slot < VLEN; slot++) {
        unsigned lane = pick_lane_of_slot(buffer->width, slot);
        if (pick->lanes >> lane & 1 && (buffer->width > 1 || is_shifted(buffer, lane)))
            fill_slot(ir, pick, sources, lane);
    }
    EACH_LANE (lane, pick->lanes)
        if (buffer->width == 1 && !is_shifted(buffer, lane))
            fill_slot(ir, pick, sources, lane);
}
