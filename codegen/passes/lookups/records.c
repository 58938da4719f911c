// Records. Where one gather's address follows from an earlier one's and a digit or two, the words
// that both may read are put side by side, and one vload for each lane serves both. That vload is a
// window. The table is laid out again in borrowed memory, unless its words are close enough as they
// lie. Each word is copied by an xor, so a constant that its readers would xor in costs nothing.
// Needs: ranges, the size of memory, and a table that the region does not write.
#include "codegen/passes/lookups/records.h"

#include "codegen/passes/list.h"
#include "codegen/passes/lookups/gather.h"
#include "codegen/passes/xor.h"

// What becomes of an old node.
typedef struct {
    const RecordLoad *load; // null for a node that is copied
    const RecordReader *reader;
    bool is_consumer; // it is the only user of the reader's value, and is done lane by lane
    bool has_consumer;
} RecordRole;

typedef struct {
    Rewrite rewrite;
    RecordChoice choice;
    RecordRole *roles;      // by old node
    DagId (*windows)[VLEN]; // by load and lane; 0 until it is needed
} RecordBuilder;

// Lanes can be read out of their windows for nothing by scalar operations, which the scheduler
// would make of a good part of the vector ones anyway.
static void assign_roles(RecordBuilder *self) {
    const Dag *dag = self->rewrite.old;
    RecordRole *roles = self->roles;
    ARRAY_EACH (const RecordLoad, load, self->choice.loads)
        for (unsigned i = 0; i < load->reader_count; i++)
            roles[load->readers[i].value] = (RecordRole){.load = load, .reader = &load->readers[i]};
    uint32_t *uses = dag_count_uses(dag);
    // A value that a window's address or a pick will need must stay a vector.
    ARRAY_EACH (const RecordLoad, load, self->choice.loads) {
        for (unsigned i = 0; i < load->address.count; i++)
            uses[load->address.terms[i].node]++;
        for (unsigned i = 0; i < load->reader_count * MAX_PICKING_DIGITS; i++)
            uses[load->readers[i / MAX_PICKING_DIGITS].digits[i % MAX_PICKING_DIGITS]]++;
    }
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (!op_is_scalar_binary(node->op) || roles[id].load ||
            !dag->facts.machine->slots[ENGINE_ALU])
            continue;
        EACH_ARG (arg, node) {
            RecordRole *role = &roles[arg];
            if (!role->load || role->is_consumer || uses[arg] > 1 || roles[id].load)
                continue;
            const RecordReader *reader = role->reader;
            bool is_pair = reader->digit_count == 1 && node_is_boolean(dag, reader->digits[0]) &&
                           reader->places[0] + reader->places[1] == 1;
            if (!reader->digit_count || (is_pair && dag->facts.plan.paired_picks)) {
                roles[id] = (RecordRole){role->load, reader, .is_consumer = true};
                role->has_consumer = true;
            }
        }
    }
    memory_free(uses);
}

static uint32_t source_address(const RecordLayout *layout, uint32_t word) {
    const RecordField *field = &layout->fields[word % layout->field_count];
    uint32_t address = field->address, record = word / layout->field_count;
    for (unsigned i = layout->digit_count; i--; record /= layout->radices[i])
        address += record % layout->radices[i] * field->steps[i];
    return address;
}

// Whether the words lie so far apart that a vload would bring only one.
static bool is_sparse(const RecordLayout *layout, unsigned field) {
    const RecordField *own = &layout->fields[field];
    for (unsigned i = 0; i < layout->digit_count; i++)
        if (own->steps[i] < VLEN)
            return false;
    for (unsigned other = 0; other < layout->field_count; other++)
        if (other != field &&
            layout->fields[other].address - own->address + VLEN - 1 < 2 * VLEN - 1)
            return false;
    return true;
}

// No run that does not fault can use a word from outside memory, so any value will do for it.
static DagId build_word(DagBuilder *builder, const RecordTable *table, uint32_t word) {
    const RecordLayout *layout = &table->layout;
    uint32_t address = source_address(layout, word), field = word % layout->field_count;
    if (word >= table->words || address >= builder->dag.facts.memory.words)
        return build_constant(builder, 0, false);
    DagId loaded = is_sparse(layout, field) ? build_load_at(builder, address, false)
                                            : build_table_word(builder, address);
    return build_with_constant(builder, OP_XOR, loaded, layout->fields[field].mask);
}

// One table may lie over the words that another is made from, so all are read before any is stored.
static void build_tables(RecordBuilder *self) {
    DagBuilder *builder = &self->rewrite.builder;
    ARRAY(SavedVector) vectors = {0};
    builder->origin = NO_ORIGIN;
    ARRAY_EACH (const RecordTable, table, self->choice.tables) {
        for (uint32_t word = 0; table->is_built && word < table->words; word += VLEN) {
            DagId lanes[VLEN];
            for (unsigned lane = 0; lane < VLEN; lane++)
                lanes[lane] = build_word(builder, table, word + lane);
            SavedVector vector = {table->range.start + word, build_pack(builder, lanes)};
            ARRAY_PUSH(vectors, vector);
        }
    }
    ARRAY_EACH (const SavedVector, vector, vectors)
        build_store_at(builder, vector->address, vector->value);
    ARRAY_FREE(vectors);
}

static DagId window_word(RecordBuilder *self, const RecordLoad *load, unsigned lane,
                         unsigned place) {
    DagBuilder *builder = &self->rewrite.builder;
    DagId *window = &self->windows[load - self->choice.loads.items][lane];
    if (!*window) {
        DagId addresses = build_linear(&self->rewrite, &load->address);
        *window = build_load(builder, build_lane(builder, addresses, lane), true, load->memory);
    }
    return build_lane(builder, *window, place);
}

// One word of each lane's window. With a spacing of 2, only the lanes from `first` on at that
// spacing matter; their windows can then land two words apart, and each keeps two words.
static DagId build_field(RecordBuilder *self, const RecordLoad *load, unsigned place,
                         unsigned first, unsigned spacing) {
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = window_word(self, load, lane - lane % spacing + first, place);
    return build_pack(&self->rewrite.builder, lanes);
}

// Picks by the first `digits` digits, of which the last is still open in its lowest `bits` bits.
// The newest digit steers the root, so that the rest need not wait for it.
static DagId build_pick(RecordBuilder *self, const RecordRole *role, unsigned digits,
                        unsigned entry, uint32_t value, uint32_t bit) {
    const Dag *dag = self->rewrite.old;
    DagBuilder *builder = &self->rewrite.builder;
    if (!digits)
        return build_field(self, role->load, role->reader->places[entry], 0, 1);
    DagId digit = role->reader->digits[digits - 1];
    uint32_t radix = digit_radix(dag, digit);
    if (!bit)
        return build_pick(self, role, digits - 1, entry * radix + value, 0, VLEN / 2);
    DagId clear = build_pick(self, role, digits, entry, value, bit / 2);
    if (value + bit >= radix)
        return clear;
    DagId set = build_pick(self, role, digits, entry, value + bit, bit / 2);
    DagId from_zero = build_with_constant(builder, OP_SUB, rewritten(&self->rewrite, digit),
                                          node_at(dag, digit)->range.low);
    return build_select(builder, build_with_constant(builder, OP_AND, from_zero, bit), set, clear);
}

// A pair takes a select for the even lanes and one for the odd, and no copies.
static DagId build_reader_lane(RecordBuilder *self, const RecordRole *role, unsigned lane) {
    const RecordReader *reader = role->reader;
    if (!reader->digit_count)
        return window_word(self, role->load, lane, reader->places[0]);
    DagId clear = build_field(self, role->load, reader->places[0], lane % 2, 2);
    DagId set = build_field(self, role->load, reader->places[1], lane % 2, 2);
    DagBuilder *builder = &self->rewrite.builder;
    DagId bit = rewritten(&self->rewrite, reader->digits[0]);
    return build_lane(builder, build_select(builder, bit, set, clear), lane);
}

// Each lane's word is used before the next window is loaded, so that this may land on it.
static DagId build_consumer(RecordBuilder *self, DagId id) {
    DagBuilder *builder = &self->rewrite.builder;
    const DagNode *node = node_at(self->rewrite.old, id);
    const RecordRole *role = &self->roles[id];
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++) {
        DagId args[2] = {0};
        EACH_ARG (arg, node)
            args[arg_at] = arg == role->reader->value
                               ? build_reader_lane(self, role, lane)
                               : build_lane(builder, rewritten(&self->rewrite, arg), lane);
        lanes[lane] = build_binary(builder, node->op, args[0], args[1]);
    }
    return build_pack(builder, lanes);
}

static DagId build_node(RecordBuilder *self, DagId id) {
    const RecordRole *role = &self->roles[id];
    if (!role->load)
        return rewrite_copy(&self->rewrite, id);
    if (role->has_consumer)
        return 0;
    self->rewrite.builder.origin = node_at(self->rewrite.old, id)->origin;
    return role->is_consumer ? build_consumer(self, id)
                             : build_pick(self, role, role->reader->digit_count, 0, 0, VLEN / 2);
}

static void build_records(Dag *dag, RecordChoice choice) {
    RecordBuilder self = {.rewrite = rewrite_start(dag),
                          .choice = choice,
                          .roles = NEW(RecordRole, dag->nodes.count),
                          .windows = memory_new(choice.loads.count, sizeof *self.windows)};
    assign_roles(&self);
    lender_open(&self.choice.lender, &self.rewrite);
    build_tables(&self);
    EACH_NODE (id, dag)
        if (!lender_moves(&self.choice.lender, id))
            self.rewrite.new_ids[id] = build_node(&self, id);
    lender_close(&self.choice.lender, &self.rewrite);
    if (dag->facts.iterations)
        self.rewrite.builder.dag.facts.table_stores = (uint32_t)self.choice.lender.saved.count;
    rewrite_finish(&self.rewrite, dag);
    record_choice_free(&self.choice);
    memory_free(self.windows);
    memory_free(self.roles);
}

// Whether any constants were moved to the gathers whose tables will be laid out again.
static bool move_masks_to_tables(Dag *dag, const RecordChoice *choice) {
    bool *is_copied = NEW(bool, dag->nodes.count);
    ARRAY_EACH (const RecordLoad, load, choice->loads)
        for (unsigned i = 0; i < load->reader_count; i++)
            is_copied[load->readers[i].value] = load->table != IR_NONE;
    bool has_moved = dag_has_had(dag, PASS_XOR) && defer_xor_constants_to(dag, is_copied);
    memory_free(is_copied);
    return has_moved;
}

void gathers_to_records(Dag *dag) {
    if (!dag->facts.plan.record_steps)
        return;
    RecordChoice choice = records_choose(dag);
    if (move_masks_to_tables(dag, &choice)) {
        record_choice_free(&choice);
        choice = records_choose(dag);
    }
    // The plan comes to say what was done, so that a planner knows what to try next.
    dag->facts.plan.largest_table = 0;
    ARRAY_EACH (const RecordTable, table, choice.tables)
        if (table->is_built)
            dag->facts.plan.largest_table = MAX(dag->facts.plan.largest_table, table->words);
    build_records(dag, choice);
}
