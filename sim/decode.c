// A bundle's slots are put in an order in which each reads its words before another overwrites
// them. Only where there is no such order does a slot write to a buffer that is landed afterwards.
#include "sim/decode.h"

#include <string.h>

enum { MAX_WIDTH = ENGINE_COUNT * MAX_ENGINE_SLOTS };

typedef struct {
    const Slot *slot;
    Access access;
} Waiting;

typedef struct {
    Code code;
    const Program *program;
    uint32_t scratch_words;
    uint32_t pc;
    uint16_t *readers; // by scratch word: how many waiting operands name it
    Waiting waiting[MAX_WIDTH];
    size_t waiting_count, waiting_loads;
    Instruction landings[MAX_WIDTH];
    size_t landing_count;
    uint32_t buffered_words;
} Decoder;

static Instruction translate(const Decoder *decoder, const Slot *slot) {
    Instruction instruction = {.op = slot->op};
    memcpy(instruction.operands, slot->operands, sizeof slot->operands);
    if (slot->op == OP_LOAD_OFFSET) {
        instruction =
            (Instruction){OP_LOAD, {slot_span(slot, 0).address, slot_span(slot, 1).address}};
    } else if (slot->op == OP_COND_JUMP_REL) {
        instruction.op = OP_COND_JUMP;
        slot_target(slot, decoder->pc, &instruction.operands[1]);
    }
    if (op_table[slot->op].operand_count < MAX_OPERANDS)
        instruction.operands[OPERAND_SLOT] = (uint32_t)(slot - decoder->program->slots.items);
    return instruction;
}

static void count_readers(Decoder *decoder, const Access *access, int change) {
    for (const Span *read = access->reads; read < access->reads + access->read_count; read++)
        for (uint32_t i = 0; i < read->length; i++)
            decoder->readers[read->address + i] += change;
}

static bool is_counted(const Decoder *decoder, Span span) {
    unsigned count = 0;
    for (uint32_t i = 0; i < span.length; i++)
        count += decoder->readers[span.address + i];
    return count;
}

// Whether two of the waiting slots write one word. Borrows the counts, which are all zero.
static bool writes_collide(Decoder *decoder) {
    bool collide = false;
    for (size_t i = 0; i < decoder->waiting_count; i++) {
        Span write = decoder->waiting[i].access.write;
        for (uint32_t word = write.address; word < write.address + write.length; word++)
            collide |= decoder->readers[word]++ != 0;
    }
    for (size_t i = 0; i < decoder->waiting_count; i++) {
        Span write = decoder->waiting[i].access.write;
        memset(decoder->readers + write.address, 0, write.length * sizeof *decoder->readers);
    }
    return collide;
}

// Emits the slot unless it would overwrite what a waiting slot reads. A buffered one never does.
static bool emit(Decoder *decoder, const Waiting *waiting, bool buffered) {
    Span write = waiting->access.write;
    count_readers(decoder, &waiting->access, -1);
    if (!buffered && is_counted(decoder, write)) {
        count_readers(decoder, &waiting->access, 1);
        return false;
    }
    Instruction instruction = translate(decoder, waiting->slot);
    if (buffered && write.length) {
        instruction.operands[0] = decoder->scratch_words + decoder->buffered_words;
        decoder->buffered_words += write.length;
        decoder->landings[decoder->landing_count++] = (Instruction){
            write.length == VLEN ? DO_VCOPY : DO_COPY, {write.address, instruction.operands[0]}};
    }
    ARRAY_PUSH(decoder->code.instructions, instruction);
    decoder->waiting_loads -= op_reads_memory(waiting->slot->op);
    return true;
}

// Emits each slot that can go, buffering the first `buffered` that write scratch. Stores follow
// all loads. The slots that write no scratch keep their order: the last store or jump wins.
static void emit_ready(Decoder *decoder, size_t buffered) {
    size_t kept = 0;
    bool store_waits = false;
    for (size_t i = 0; i < decoder->waiting_count; i++) {
        const Waiting *waiting = &decoder->waiting[i];
        bool stores = op_writes_memory(waiting->slot->op);
        bool buffer = buffered && waiting->access.write.length;
        buffered -= buffer;
        store_waits |= stores && decoder->waiting_loads;
        if ((stores && store_waits) || !emit(decoder, waiting, buffer))
            decoder->waiting[kept++] = *waiting;
    }
    decoder->waiting_count = kept;
}

static void emit_waiting(Decoder *decoder) {
    size_t buffered = writes_collide(decoder) ? MAX_WIDTH : 0;
    for (size_t i = 0; i < decoder->waiting_count; i++)
        count_readers(decoder, &decoder->waiting[i].access, 1);
    decoder->landing_count = decoder->buffered_words = 0;
    while (decoder->waiting_count) {
        size_t before = decoder->waiting_count;
        emit_ready(decoder, buffered);
        buffered = decoder->waiting_count == before;
    }
    for (size_t i = 0; i < decoder->landing_count; i++)
        ARRAY_PUSH(decoder->code.instructions, decoder->landings[i]);
    decoder->code.buffer_words = MAX(decoder->code.buffer_words, decoder->buffered_words);
}

static void decode_bundle(Decoder *decoder, const Bundle *bundle) {
    bool transfers = false;
    BUNDLE_EACH (slot, decoder->program, bundle) {
        if (slot->engine == ENGINE_DEBUG || slot->op == OP_PAUSE)
            continue;
        decoder->waiting[decoder->waiting_count++] = (Waiting){slot, slot_access(slot)};
        decoder->waiting_loads += op_reads_memory(slot->op);
        transfers |= op_jumps(slot->op) || slot->op == OP_HALT;
    }
    emit_waiting(decoder);
    if (transfers)
        ARRAY_PUSH(decoder->code.instructions, (Instruction){DO_TRANSFER, {decoder->pc}});
}

Code code_decode(const Program *program, const Machine *machine) {
    Decoder decoder = {.code.entries = NEW(Entry, program->bundles.count + 1),
                       .program = program,
                       .scratch_words = machine->scratch_words,
                       .readers = NEW(uint16_t, machine->scratch_words)};
    Code *code = &decoder.code;
    for (; decoder.pc < program->bundles.count; decoder.pc++) {
        const Bundle *bundle = &program->bundles.items[decoder.pc];
        bool costs_cycle = bundle_costs_cycle(bundle);
        Fault fault;
        if (costs_cycle && bundle_check(program, decoder.pc, machine, &fault))
            decode_bundle(&decoder, bundle);
        else if (costs_cycle)
            ARRAY_PUSH(code->instructions, (Instruction){DO_REFUSE, {decoder.pc}});
        code->entries[decoder.pc + 1] = (Entry){(uint32_t)code->instructions.count,
                                                code->entries[decoder.pc].cycle + costs_cycle};
    }
    ARRAY_PUSH(code->instructions, (Instruction){.op = DO_FINISH});
    memory_free(decoder.readers);
    return *code;
}

void code_free(Code *code) {
    ARRAY_FREE(code->instructions);
    memory_free(code->entries);
}
