// Each gather in turn becomes the head of a record, whose key is the terms of its address. Later
// gathers join it if their addresses have those terms and a digit or two more.
#include "codegen/passes/lookups/gather.h"
#include "codegen/passes/lookups/records.h"

enum {
    MAX_FOLLOWERS = 32, // that are tried with one head, which keeps the search linear
    // Laying out a word takes a lane, and the default machine has thirty lanes for each load. The
    // planner decides the close cases; this only spares it the hopeless ones.
    MOST_WORDS_PER_LOAD_SAVED = 4,
};

typedef struct {
    Gather gather;
    LinearForm address;
    DagId value; // the pack, or its only user if that is an xor with the mask
    uint32_t mask;
    uint32_t next; // the next whose oldest term is the same, or 0
    bool is_taken;
} TableRead;

typedef struct {
    const Dag *dag;
    ARRAY(TableRead) reads;
    RecordChoice choice;
} RecordChooser;

static Stamps stored_words(const Dag *dag) {
    Stamps stored = {0};
    EACH_NODE (id, dag)
        if (node_at(dag, id)->op == OP_STORE)
            stamps_raise(&stored, node_at(dag, id)->memory, id);
    return stored;
}

static bool match_read(const Dag *dag, const uint32_t *uses, DagId id, TableRead *read) {
    if (!gather_match(dag, id, &read->gather))
        return false;
    EACH_ARG (load, node_at(dag, id))
        if (uses[load] > 1)
            return false;
    read->address = linear_form_of(dag, read->gather.addresses);
    read->address.offset += read->gather.offset;
    read->value = id;
    return read->address.count > 0;
}

// The gathers from words that are never written.
static void find_reads(RecordChooser *chooser) {
    const Dag *dag = chooser->dag;
    Stamps stored = stored_words(dag);
    uint32_t *uses = dag_count_uses(dag);
    uint32_t *read_of = NEW(uint32_t, dag->nodes.count);   // by pack, from 1
    uint32_t *last_with = NEW(uint32_t, dag->nodes.count); // by oldest term, from 1
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        DagId first = node->args[0];
        uint32_t mask;
        if (node->op == OP_XOR && read_of[first] && uses[first] == 1 &&
            node_constant(dag, node->args[1], &mask)) {
            chooser->reads.items[read_of[first] - 1].value = id;
            chooser->reads.items[read_of[first] - 1].mask = mask;
        }
        if (node->op != NODE_PACK)
            continue;
        TableRead read = {0};
        if (!match_read(dag, uses, id, &read) || stamps_highest(&stored, read.gather.table))
            continue;
        uint32_t *last = &last_with[read.address.terms[0].node];
        if (*last)
            chooser->reads.items[*last - 1].next = (uint32_t)chooser->reads.count;
        ARRAY_PUSH(chooser->reads, read);
        *last = read_of[id] = (uint32_t)chooser->reads.count;
    }
    memory_free(last_with);
    memory_free(read_of);
    memory_free(uses);
    stamps_free(&stored);
}

// A record in the making.
typedef struct {
    bool is_in_place;
    LinearForm key; // the head's terms, the most significant first
    RecordLayout layout;
    RecordLoad load;
    TableRead *reads[VLEN]; // by reader
} RecordDraft;

static bool counts_down(AffineTerm term) {
    return term.factor >> 31;
}

// The value of a term at which its address is lowest. Counting from there makes a table the same
// for all who read it, whichever of their bits are inverted.
static uint32_t first_value(const Dag *dag, AffineTerm term) {
    Range range = node_at(dag, term.node)->range;
    return counts_down(term) ? range.low + range.span : range.low;
}

static uint32_t step_of(AffineTerm term, uint32_t factor) {
    return counts_down(term) ? -factor : factor;
}

static int compare_significance(const void *first, const void *second) {
    const AffineTerm *a = first, *b = second;
    uint32_t a_step = step_of(*a, a->factor), b_step = step_of(*b, b->factor);
    if (a_step != b_step)
        return a_step > b_step ? -1 : 1;
    return a->node < b->node ? -1 : 1;
}

// Its number, or VLEN if the record is full.
static unsigned add_field(RecordLayout *layout, const RecordField *field) {
    unsigned at = 0;
    while (at < layout->field_count && memcmp(&layout->fields[at], field, sizeof *field) != 0)
        at++;
    if (at == layout->field_count && at < VLEN)
        layout->fields[layout->field_count++] = *field;
    return at;
}

// How far the lowest of the fields lies below the first.
static uint32_t reach_below(const RecordLayout *layout) {
    int32_t lowest = 0;
    for (unsigned i = 0; i < layout->field_count; i++)
        lowest = MIN(lowest, (int32_t)(layout->fields[i].address - layout->fields[0].address));
    return -(uint32_t)lowest;
}

static uint32_t place_in_window(const RecordLayout *layout, unsigned field) {
    return layout->fields[field].address - layout->fields[0].address + reach_below(layout);
}

// Whether one window holds all the fields where they lie, and is inside memory wherever the head
// may be.
static bool fits_in_place(const Dag *dag, const RecordDraft *draft) {
    const RecordLayout *layout = &draft->layout;
    for (unsigned i = 0; i < layout->field_count; i++)
        if (place_in_window(layout, i) >= VLEN ||
            memcmp(layout->fields[i].steps, layout->fields[0].steps,
                   sizeof layout->fields->steps) != 0)
            return false;
    // A gather that reads ahead of the source may leave its table, but not its addresses' range.
    const Gather *gather = &draft->reads[0]->gather;
    Range addresses = node_at(dag, gather->addresses)->range;
    MemoryRange head = gather->table;
    if (range_max(addresses) < dag->facts.memory.words)
        head = (MemoryRange){range_min(addresses), range_max(addresses) + 1};
    uint32_t below = reach_below(layout);
    return below <= head.start && head.end - 1 - below + VLEN <= dag->facts.memory.words;
}

// Fills the reader's places with field numbers, for each value of the terms that are left.
static bool add_fields(const Dag *dag, RecordDraft *draft, RecordReader *reader,
                       const LinearForm *left, RecordField field) {
    uint64_t count = 1;
    for (unsigned i = 0; i < left->count; i++) {
        reader->digits[reader->digit_count++] = left->terms[i].node;
        count *= digit_radix(dag, left->terms[i].node);
        field.address += left->terms[i].factor * first_value(dag, left->terms[i]);
    }
    if (!count || count > VLEN)
        return false;
    for (unsigned nth = 0; nth < count; nth++) {
        RecordField picked = field;
        unsigned entry = 0;
        for (unsigned i = 0, weight = 1; i < left->count; i++) {
            AffineTerm term = left->terms[i];
            uint32_t radix = digit_radix(dag, term.node), steps = nth / weight % radix;
            picked.address += steps * step_of(term, term.factor);
            entry += weight * (counts_down(term) ? radix - 1 - steps : steps);
            weight *= radix;
        }
        reader->places[entry] = (uint8_t)add_field(&draft->layout, &picked);
        if (reader->places[entry] == VLEN)
            return false;
    }
    return true;
}

// Leaves junk in the draft if it fails.
static bool add_reader(const Dag *dag, RecordDraft *draft, TableRead *read) {
    LinearForm left = read->address;
    RecordField field = {.address = left.offset, .mask = draft->is_in_place ? 0 : read->mask};
    for (unsigned i = 0; i < draft->key.count; i++) {
        AffineTerm term = draft->key.terms[i];
        uint32_t factor = linear_factor(&left, term.node);
        if (!factor)
            return false;
        linear_add_term(&left, term.node, -factor);
        field.address += factor * first_value(dag, term);
        field.steps[i] = step_of(term, factor);
    }
    RecordLoad *load = &draft->load;
    unsigned most = draft->is_in_place ? MAX_PICKING_DIGITS : dag->facts.plan.record_steps - 1;
    if (left.count > most || load->reader_count == VLEN)
        return false;
    draft->reads[load->reader_count] = read;
    RecordReader *reader = &load->readers[load->reader_count++];
    *reader = (RecordReader){.pack = read->gather.pack,
                             .value = draft->is_in_place ? read->gather.pack : read->value};
    load->memory = memory_hull(load->memory, read->gather.table);
    return add_fields(dag, draft, reader, &left, field) &&
           (!draft->is_in_place || fits_in_place(dag, draft));
}

// Whether the record would serve more than its head.
static bool draft_record(const RecordChooser *chooser, TableRead *head, bool is_in_place,
                         RecordDraft *draft) {
    *draft = (RecordDraft){
        .is_in_place = is_in_place, .key = head->address, .load.memory = head->gather.table};
    qsort(draft->key.terms, draft->key.count, sizeof(AffineTerm), compare_significance);
    if (!add_reader(chooser->dag, draft, head))
        return false;
    TableRead *read = head;
    for (unsigned tried = 0; read->next && tried < MAX_FOLLOWERS; tried++) {
        read = &chooser->reads.items[read->next];
        if (read->is_taken || read->address.count > head->address.count + MAX_PICKING_DIGITS)
            continue;
        RecordDraft larger = *draft;
        if (add_reader(chooser->dag, &larger, read))
            *draft = larger;
    }
    return draft->load.reader_count > 1;
}

static void move_fields(RecordLoad *load, const uint8_t new_places[VLEN]) {
    for (unsigned i = 0; i < load->reader_count; i++)
        for (unsigned entry = 0; entry < VLEN; entry++)
            load->readers[i].places[entry] = new_places[load->readers[i].places[entry]];
}

static void finish_in_place(RecordDraft *draft) {
    uint8_t places[VLEN] = {0};
    for (unsigned i = 0; i < draft->layout.field_count; i++)
        places[i] = (uint8_t)place_in_window(&draft->layout, i);
    move_fields(&draft->load, places);
    draft->load.table = IR_NONE;
    draft->load.address = draft->reads[0]->address;
    draft->load.address.offset -= reach_below(&draft->layout);
}

// The head's word is used at once, and the others must wait for a digit. So those go first, where
// the next lane's window will not land on them.
static void put_head_last(RecordDraft *draft) {
    RecordLayout *layout = &draft->layout;
    RecordField head = layout->fields[0];
    memmove(layout->fields, layout->fields + 1, (layout->field_count - 1) * sizeof head);
    layout->fields[layout->field_count - 1] = head;
    uint8_t places[VLEN] = {(uint8_t)(layout->field_count - 1)};
    for (unsigned i = 1; i < VLEN; i++)
        places[i] = (uint8_t)(i - 1);
    move_fields(&draft->load, places);
}

static uint32_t add_table(RecordChoice *choice, const RecordLayout *layout, uint32_t words) {
    uint32_t at = 0;
    while (at < choice->tables.count &&
           memcmp(&choice->tables.items[at].layout, layout, sizeof *layout) != 0)
        at++;
    if (at == choice->tables.count)
        ARRAY_PUSH(choice->tables, (RecordTable){.layout = *layout, .words = words});
    return at;
}

// False if the table would be too large.
static bool finish_in_table(RecordChooser *chooser, RecordDraft *draft) {
    const Dag *dag = chooser->dag;
    RecordLoad *load = &draft->load;
    uint64_t stride = draft->layout.field_count;
    for (unsigned i = draft->layout.digit_count = draft->key.count; i--;) {
        AffineTerm term = draft->key.terms[i];
        uint32_t factor = step_of(term, (uint32_t)stride);
        linear_add_term(&load->address, term.node, factor);
        load->address.offset -= factor * first_value(dag, term);
        stride *= draft->layout.radices[i] = digit_radix(dag, term.node);
        if (!stride || stride > dag->facts.plan.largest_table)
            return false;
    }
    put_head_last(draft);
    load->table = add_table(&chooser->choice, &draft->layout, (uint32_t)stride);
    chooser->choice.tables.items[load->table].loads_saved += VLEN * (load->reader_count - 1);
    return true;
}

static void add_record(RecordChooser *chooser, TableRead *head) {
    RecordDraft draft;
    if (draft_record(chooser, head, true, &draft))
        finish_in_place(&draft);
    else if (!draft_record(chooser, head, false, &draft) || !finish_in_table(chooser, &draft))
        return;
    for (unsigned i = 0; i < draft.load.reader_count; i++)
        draft.reads[i]->is_taken = true;
    ARRAY_PUSH(chooser->choice.loads, draft.load);
}

static Lender survey_memory(const Dag *dag, const RecordChoice *choice) {
    bool *is_dropped = NEW(bool, dag->nodes.count);
    ARRAY_EACH (const RecordLoad, load, choice->loads) {
        if (load->table == IR_NONE || !choice->tables.items[load->table].is_built)
            continue;
        for (unsigned i = 0; i < load->reader_count; i++)
            EACH_ARG (lane, node_at(dag, load->readers[i].pack))
                is_dropped[lane] = true;
    }
    Lender lender = lender_survey(dag, is_dropped);
    memory_free(is_dropped);
    return lender;
}

static RecordTable *largest_without_memory(const RecordChoice *choice) {
    RecordTable *largest = NULL;
    ARRAY_EACH (RecordTable, table, choice->tables)
        if (table->is_built && !table->range.end && (!largest || table->words > largest->words))
            largest = table;
    return largest;
}

// The largest table chooses first. One that finds no memory is given up, and since its gathers then
// stay, so do their words: all must choose again.
static void borrow_memory(const Dag *dag, RecordChoice *choice) {
    choice->lender = survey_memory(dag, choice);
    for (RecordTable *table; (table = largest_without_memory(choice));) {
        if (lender_take(&choice->lender, table->words, VLEN - table->layout.field_count,
                        &table->range))
            continue;
        table->is_built = false;
        ARRAY_EACH (RecordTable, other, choice->tables)
            other->range = (MemoryRange){0};
        lender_free(&choice->lender);
        choice->lender = survey_memory(dag, choice);
    }
}

static void keep_built_loads(RecordChoice *choice) {
    size_t kept = 0;
    ARRAY_EACH (RecordLoad, load, choice->loads) {
        if (load->table != IR_NONE) {
            const RecordTable *table = &choice->tables.items[load->table];
            if (!table->is_built)
                continue;
            load->address.offset += table->range.start;
            load->memory = table->range;
        }
        choice->loads.items[kept++] = *load;
    }
    choice->loads.count = kept;
}

RecordChoice records_choose(const Dag *dag) {
    RecordChooser chooser = {.dag = dag};
    find_reads(&chooser);
    ARRAY_EACH (TableRead, read, chooser.reads)
        if (!read->is_taken)
            add_record(&chooser, read);
    ARRAY_FREE(chooser.reads);
    RecordChoice choice = chooser.choice;
    ARRAY_EACH (RecordTable, table, choice.tables)
        table->is_built = table->words <= (uint64_t)MOST_WORDS_PER_LOAD_SAVED * table->loads_saved *
                                              MAX(dag->facts.iterations, 1);
    borrow_memory(dag, &choice);
    keep_built_loads(&choice);
    return choice;
}

void record_choice_free(RecordChoice *choice) {
    ARRAY_FREE(choice->tables);
    ARRAY_FREE(choice->loads);
    lender_free(&choice->lender);
}
