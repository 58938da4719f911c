// A bundle's slots are put in an order in which each reads its words before another overwrites
// them. Only where there is no such order does a slot write to a buffer that is landed afterwards.
//
// Most programs are run only a few times, so decoding must cost little more than a run. Sets of a
// bundle's slots are therefore bits of one word, and the common operations take no loop or table.
#include "sim/decode.h"

#include <string.h>

enum { MAX_WIDTH = ENGINE_COUNT * MAX_ENGINE_SLOTS };

typedef uint64_t SlotSet;
enum { SET_SIZE = 64 }; // a wider bundle has all its writes buffered

typedef struct {
    Code code;
    const Program *program;
    const Machine *machine;
    uint32_t pc;
    SlotSet *writers; // by scratch word; all empty between bundles

    // The open bundle.
    Instruction slots[MAX_WIDTH];
    uint8_t write_words[MAX_WIDTH];
    size_t count;
    SlotSet precedes[SET_SIZE]; // the slots that each must come before
    Instruction landings[MAX_WIDTH];
    size_t landing_count;
    uint32_t buffered_words;
} Decoder;

static SlotSet only(size_t index) {
    return (SlotSet)1 << index;
}

static unsigned first_of(SlotSet set) {
    return (unsigned)__builtin_ctzll(set);
}

static void translate(const Decoder *decoder, const Slot *slot, Instruction *instruction) {
    instruction->op = slot->op;
    memcpy(instruction->operands, slot->operands, sizeof slot->operands);
    if (slot->op == OP_LOAD_OFFSET) {
        *instruction =
            (Instruction){OP_LOAD, {slot_span(slot, 0).address, slot_span(slot, 1).address}};
    } else if (slot->op == OP_COND_JUMP_REL) {
        instruction->op = OP_COND_JUMP;
        slot_target(slot, decoder->pc, &instruction->operands[1]);
    }
    if (op_table[slot->op].operand_count < MAX_OPERANDS)
        instruction->operands[OPERAND_SLOT] = (uint32_t)(slot - decoder->program->slots.items);
}

// Room for the bundle's instructions has been reserved.
static void emit(Decoder *decoder, const Instruction *instruction) {
    decoder->code.instructions.items[decoder->code.instructions.count++] = *instruction;
}

static void buffer_write(Decoder *decoder, size_t index) {
    uint32_t *destination = &decoder->slots[index].operands[0], words = decoder->write_words[index];
    if (!words)
        return;
    uint32_t buffer = decoder->machine->scratch_words + decoder->buffered_words;
    decoder->landings[decoder->landing_count++] =
        (Instruction){words == VLEN ? DO_VCOPY : DO_COPY, {*destination, buffer}};
    decoder->buffered_words += words;
    *destination = buffer;
}

// The way that always works. Stores follow all loads.
static void emit_all_buffered(Decoder *decoder) {
    for (size_t i = 0; i < decoder->count; i++) {
        buffer_write(decoder, i);
        if (decoder->write_words[i])
            emit(decoder, &decoder->slots[i]);
    }
    for (size_t i = 0; i < decoder->count; i++)
        if (!decoder->write_words[i])
            emit(decoder, &decoder->slots[i]);
}

static SlotSet vector_writers(const SlotSet *words) {
    SlotSet set = 0;
    for (unsigned lane = 0; lane < VLEN; lane++)
        set |= words[lane];
    return set;
}

static void set_writer(Decoder *decoder, size_t index, SlotSet set) {
    SlotSet *words = decoder->writers + decoder->slots[index].operands[0];
    if (decoder->write_words[index] == 1)
        *words = set;
    else if (decoder->write_words[index])
        for (unsigned lane = 0; lane < VLEN; lane++)
            words[lane] = set;
}

// The slots that write what the instruction reads.
static SlotSet writers_of_inputs(const SlotSet *writers, const Instruction *instruction) {
    const uint32_t *operands = instruction->operands;
    Op op = instruction->op;
    if (op_is_scalar_binary(op))
        return writers[operands[1]] | writers[operands[2]];
    if (op_is_vector_binary(op) || op == OP_MULTIPLY_ADD)
        return vector_writers(writers + operands[1]) | vector_writers(writers + operands[2]) |
               vector_writers(writers + operands[op == OP_MULTIPLY_ADD ? 3 : 2]);
    if (op == OP_LOAD)
        return writers[operands[1]];
    SlotSet set = 0;
    for (unsigned i = 0; i < op_table[op].operand_count; i++) {
        Role role = op_table[op].roles[i];
        if (role_reads(role))
            set |= role == ROLE_READ ? writers[operands[i]] : vector_writers(writers + operands[i]);
    }
    return set;
}

// Fills `precedes`. False if two slots write one word, so that no order will do.
static bool find_order(Decoder *decoder) {
    SlotSet overwritten = 0, stores = 0, others = 0; // the last two write no scratch
    for (size_t i = 0; i < decoder->count; i++) {
        const SlotSet *words = decoder->writers + decoder->slots[i].operands[0];
        if (decoder->write_words[i]) {
            overwritten |= decoder->write_words[i] == 1 ? *words : vector_writers(words);
            set_writer(decoder, i, only(i));
        } else {
            stores |= op_writes_memory(decoder->slots[i].op) ? only(i) : 0;
            others |= only(i);
        }
    }
    for (size_t i = 0; i < decoder->count; i++) {
        SlotSet later = writers_of_inputs(decoder->writers, &decoder->slots[i]);
        later |= op_reads_memory(decoder->slots[i].op) ? stores : 0;
        later |= others & only(i) ? others & -only(i) : 0; // the last store or jump wins
        decoder->precedes[i] = later & ~only(i);
    }
    for (size_t i = 0; i < decoder->count; i++)
        set_writer(decoder, i, 0);
    return !overwritten;
}

static void emit_in_order(Decoder *decoder) {
    SlotSet waiting = (only(decoder->count - 1) << 1) - 1, buffered = 0;
    while (waiting) {
        SlotSet blocked = 0;
        for (SlotSet rest = waiting; rest; rest &= rest - 1)
            blocked |= decoder->precedes[first_of(rest)];
        SlotSet ready = waiting & (~blocked | buffered);
        if (!ready) { // Slots wait in a circle, and any circle has one that writes scratch.
            SlotSet rest = waiting;
            while (!decoder->write_words[first_of(rest)])
                rest &= rest - 1;
            buffer_write(decoder, first_of(rest));
            buffered |= ready = only(first_of(rest));
        }
        for (waiting &= ~ready; ready; ready &= ready - 1)
            emit(decoder, &decoder->slots[first_of(ready)]);
    }
}

static void decode_bundle(Decoder *decoder, const Bundle *bundle) {
    bool transfers = false;
    size_t count = 0;
    const Slot *slots = decoder->program->slots.items;
    for (size_t i = bundle->first_slot, end = i + bundle->slot_count; i < end; i++) {
        Op op = slots[i].op;
        if (slots[i].engine == ENGINE_DEBUG)
            continue;
        translate(decoder, &slots[i], &decoder->slots[count]);
        Role role = op_table[op].roles[0];
        decoder->write_words[count++] =
            (uint8_t)((role == ROLE_WRITE) + VLEN * (role == ROLE_VWRITE));
        transfers |= op_jumps(op) || op == OP_HALT || op == OP_PAUSE;
    }
    decoder->count = count;
    decoder->landing_count = decoder->buffered_words = 0;
    if (count == 1)
        emit(decoder, &decoder->slots[0]);
    else if (count && count <= SET_SIZE && find_order(decoder))
        emit_in_order(decoder);
    else
        emit_all_buffered(decoder);
    for (size_t i = 0; i < decoder->landing_count; i++)
        emit(decoder, &decoder->landings[i]);
    decoder->code.buffer_words = MAX(decoder->code.buffer_words, decoder->buffered_words);
    if (transfers)
        emit(decoder, &(Instruction){DO_TRANSFER, {decoder->pc}});
}

Code code_decode(const Program *program, const Machine *machine) {
    Decoder decoder = {.code.entries = NEW(Entry, program->bundles.count + 1),
                       .program = program,
                       .machine = machine,
                       .writers = NEW(SlotSet, machine->scratch_words)};
    Code *code = &decoder.code;
    // Most programs need a little more than an instruction a slot, and so are never moved.
    code->instructions.capacity = program->slots.count + program->slots.count / 8 + 2 * MAX_WIDTH;
    code->instructions.items =
        memory_resize(NULL, code->instructions.capacity, sizeof(Instruction));
    SlotBounds bounds = slot_bounds(machine);
    for (; decoder.pc < program->bundles.count; decoder.pc++) {
        const Bundle *bundle = &program->bundles.items[decoder.pc];
        bool costs_cycle = bundle_costs_cycle(bundle);
        // Each slot and its landing, a transfer and the finish.
        ARRAY_RESERVE(code->instructions, code->instructions.count + 2 * bundle->slot_count + 2);
        if (costs_cycle && bundle_is_within(program, bundle, &bounds))
            decode_bundle(&decoder, bundle);
        else if (costs_cycle)
            emit(&decoder, &(Instruction){DO_REFUSE, {decoder.pc}});
        code->entries[decoder.pc + 1] = (Entry){(uint32_t)code->instructions.count,
                                                code->entries[decoder.pc].cycle + costs_cycle};
    }
    emit(&decoder, &(Instruction){.op = DO_FINISH});
    memory_free(decoder.writers);
    return *code;
}

void code_free(Code *code) {
    ARRAY_FREE(code->instructions);
    memory_free(code->entries);
}
