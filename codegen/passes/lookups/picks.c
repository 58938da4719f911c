#include "codegen/passes/lookups/picks.h"

#include "codegen/passes/constants/pairs.h"

static bool is_shifted(const PickBuffer *buffer, unsigned lane) {
    return buffer->width == 1 && lane % 2 == 0;
}

uint32_t pick_slot_address(const PickBuffer *buffer, unsigned lane) {
    // An odd number is its own inverse modulo 8.
    return buffer->address + pick_lane_of_slot(buffer->width, lane) * buffer->width;
}

// The addresses of the slots, or of the words just before them.
static DagId build_slots(DagBuilder *builder, const PickBuffer *buffer, uint32_t before) {
    DagId addresses[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        addresses[lane] = build_constant(builder, pick_slot_address(buffer, lane) - before, false);
    return build_pack(builder, addresses);
}

PickBuffer pick_buffer_build(DagBuilder *builder, uint32_t address, uint32_t width) {
    PickBuffer buffer = {.address = address, .width = width};
    buffer.dump = buffer.misses =
        build_constant(builder, builder->dag.facts.buffers.dump.start, true);
    buffer.slots = build_slots(builder, &buffer, 0);
    if (width == 1) {
        DagId shifted = build_slots(builder, &buffer, 1);
        buffer.misses = build_select(builder, build_odd_top_bits(builder), buffer.dump, shifted);
    }
    return buffer;
}

MemoryRange pick_buffer_range(uint32_t address, uint32_t width) {
    if (width == 1)
        return (MemoryRange){address - 1, address + (VLEN - 2) + VLEN};
    return (MemoryRange){address, address + (VLEN - 1) * width + VLEN};
}

Pick pick_start(const PickBuffer *buffer, LaneMask lanes) {
    return (Pick){.buffer = *buffer, .lanes = lanes, .addresses = {buffer->slots}};
}

void pick_add_condition(DagBuilder *builder, Pick *pick, DagId flag, LaneMask inverted) {
    const PickBuffer *buffer = &pick->buffer;
    uint32_t bit = pick->conditions++;
    if (bit == 0) {
        // A shifted store that hits its slot takes the lower word, which is a choice of 0.
        bool hits_if_set = inverted & 1;
        pick->inverted[0] = hits_if_set ? inverted : (LaneMask)~inverted;
        pick->addresses[1] = hits_if_set
                                 ? build_select(builder, flag, buffer->slots, buffer->misses)
                                 : build_select(builder, flag, buffer->misses, buffer->slots);
        return;
    }
    pick->inverted[bit] = inverted;
    for (uint32_t set = 0; set < 1U << bit; set++)
        pick->addresses[set | 1U << bit] =
            build_select(builder, flag, pick->addresses[set], buffer->dump);
}

// The choice under which just the conditions of this set enable a store.
static uint32_t choice_of(const Pick *pick, unsigned lane, uint32_t set) {
    for (uint32_t bit = 0; bit < pick->conditions; bit++)
        set ^= (pick->inverted[bit] >> lane & 1U) << bit;
    return set;
}

// Every store that the flags enable lands, and the right one, which needs the most, comes last.
static void fill_slot(DagBuilder *builder, const Pick *pick, const PickSources *sources,
                      unsigned lane) {
    const PickBuffer *buffer = &pick->buffer;
    uint32_t slot = pick_slot_address(buffer, lane);
    bool shifts = is_shifted(buffer, lane);
    bool is_vector = shifts || buffer->width > 1;
    for (uint32_t set = shifts; set < 1U << pick->conditions; set += 1 + shifts) {
        uint32_t choice = choice_of(pick, lane, set);
        const DagId *run = sources->runs[lane][choice];
        DagId value = *run;
        if (shifts)
            value = build_partial_pack(
                builder, (DagId[VLEN]){*run, sources->runs[lane][choice + 1][0]}, first_lanes(2));
        else if (is_vector)
            value = build_partial_pack(builder, run, first_lanes(buffer->width));
        build_store(builder, build_lane(builder, pick->addresses[set], lane), value,
                    (MemoryRange){slot - shifts, slot + (is_vector ? VLEN : 1)});
    }
}

// A vector spills into the slots above, so they are filled from the lowest up.
void pick_store(DagBuilder *builder, const Pick *pick, const PickSources *sources) {
    const PickBuffer *buffer = &pick->buffer;
    for (unsigned slot = 0; slot < VLEN; slot++) {
        unsigned lane = pick_lane_of_slot(buffer->width, slot);
        if (pick->lanes >> lane & 1 && (buffer->width > 1 || is_shifted(buffer, lane)))
            fill_slot(builder, pick, sources, lane);
    }
    EACH_LANE (lane, pick->lanes)
        if (buffer->width == 1 && !is_shifted(buffer, lane))
            fill_slot(builder, pick, sources, lane);
}
