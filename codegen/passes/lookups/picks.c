#include "codegen/passes/lookups/picks.h"

#include "codegen/passes/constants/pairs.h"

static bool is_shifted(const Pick *pick, unsigned lane) {
    return pick->shifts != SHIFT_NO_LANES && lane % 2 == 0;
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
        buffer.before = build_slots(builder, &buffer, 1);
        buffer.misses =
            build_select(builder, build_odd_top_bits(builder), buffer.dump, buffer.before);
    }
    return buffer;
}

MemoryRange pick_buffer_range(uint32_t address, uint32_t width) {
    if (width == 1)
        return (MemoryRange){address - 1, address + (VLEN - 1) + VLEN};
    return (MemoryRange){address, address + (VLEN - 1) * width + VLEN};
}

Pick pick_start(const PickBuffer *buffer, LaneMask lanes, PickShifts shifts) {
    return (Pick){*buffer, lanes, buffer->width > 1 ? SHIFT_NO_LANES : shifts,
                  .addresses = {buffer->slots}};
}

void pick_add_condition(DagBuilder *builder, Pick *pick, DagId flag, LaneMask inverted) {
    const PickBuffer *buffer = &pick->buffer;
    uint32_t bit = pick->conditions++;
    if (bit == 0 && pick->shifts != SHIFT_NO_LANES) {
        // A shifted store that hits its slot takes the lower word, which is a choice of 0.
        bool hits_if_set = inverted & 1;
        pick->inverted[0] = hits_if_set ? inverted : (LaneMask)~inverted;
        DagId misses = pick->shifts == SHIFT_ALL_LANES ? buffer->before : buffer->misses;
        pick->addresses[1] = hits_if_set ? build_select(builder, flag, buffer->slots, misses)
                                         : build_select(builder, flag, misses, buffer->slots);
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
                      unsigned lane, bool shifts) {
    const PickBuffer *buffer = &pick->buffer;
    uint32_t slot = pick_slot_address(buffer, lane);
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
        bool may_hit_before = shifts || (pick->shifts == SHIFT_ALL_LANES && set % 2);
        build_store(builder, build_lane(builder, pick->addresses[set], lane), value,
                    (MemoryRange){slot - may_hit_before, slot + (is_vector ? VLEN : 1)});
    }
}

// A vector spills into the slots above, so they are filled from the lowest up.
void pick_store(DagBuilder *builder, const Pick *pick, const PickSources *sources) {
    const PickBuffer *buffer = &pick->buffer;
    for (unsigned slot = 0; slot < VLEN; slot++) {
        unsigned lane = pick_lane_of_slot(buffer->width, slot);
        if (pick->lanes >> lane & 1 && (buffer->width > 1 || is_shifted(pick, lane)))
            fill_slot(builder, pick, sources, lane, is_shifted(pick, lane));
    }
    EACH_LANE (lane, pick->lanes)
        if (buffer->width == 1 && !is_shifted(pick, lane))
            fill_slot(builder, pick, sources, lane, false);
}

static DagId load_slots(DagBuilder *builder, const Pick *pick) {
    uint32_t address = pick->buffer.address;
    return build_load(builder, build_constant(builder, address, false), true,
                      (MemoryRange){address, address + lane_count(pick->lanes)});
}

// A word that misses its slot lands in the one below, so they are filled from the top down.
static void store_downward(DagBuilder *builder, const Pick *pick, const PickSources *sources) {
    for (unsigned lane = lane_count(pick->lanes); lane--;)
        fill_slot(builder, pick, sources, lane, lane + 1 == lane_count(pick->lanes));
}

DagId pick_words(DagBuilder *builder, const Pick *pick, const PickSources *sources) {
    bool shifts_all = pick->shifts == SHIFT_ALL_LANES;
    if (!shifts_all || pick->conditions == 1) {
        (shifts_all ? store_downward : pick_store)(builder, pick, sources);
        return load_slots(builder, pick);
    }
    DagId words[VLEN];
    for (unsigned parity = 0; parity < 2; parity++) {
        LaneMask lanes = pick->lanes & (ODD_LANES >> !parity);
        EACH_LANE (lane, lanes)
            fill_slot(builder, pick, sources, lane, true);
        DagId loaded = load_slots(builder, pick);
        EACH_LANE (lane, lanes)
            words[lane] = build_lane(builder, loaded, lane);
    }
    return build_partial_pack(builder, words, pick->lanes);
}
