// The IR as text, an operation to a line:
//
//     line    = engine operation {word | number} ["lanes=" number] ["memory=" span] ["#" purpose]
//     word    = "%" block ["[" number "]"] ["@" address]
//
// A word has an index unless the operand is its whole block. Read back, a block is as wide as its
// operands need.
#include "codegen/ir/dump_reader.h"
#include "codegen/ir/verify.h"

static void format_operand(Text *text, const Ir *ir, Role role, uint32_t operand) {
    if (!role_words(role)) {
        text_printf(text, " %u", operand);
        return;
    }
    const Block *block = ir_block_of(ir, operand);
    text_printf(text, " %%%u", ir->block_of.items[operand]);
    if (block->width != role_words(role))
        text_printf(text, "[%u]", operand - block->first);
    if (block->pinned_at != IR_NONE)
        text_printf(text, "@%u", block->pinned_at + operand - block->first);
}

void ir_format(Text *text, const Ir *ir) {
    ARRAY_EACH (const IrOp, op, ir->ops) {
        const OpInfo *info = &op_table[op->op];
        text_printf(text, "%-5s %s", engine_names[info->engine], info->name);
        for (unsigned i = 0; i < info->operand_count; i++)
            format_operand(text, ir, info->roles[i], op->operands[i]);
        if (op->lanes != ALL_LANES && (op->lanes != 1 || ir_write_width(op) == VLEN))
            text_printf(text, " lanes=0x%02x", op->lanes);
        if (op->memory.end > op->memory.start)
            text_printf(text, " memory=%u..%u", op->memory.start, op->memory.end - 1);
        if (op->origin.purpose)
            text_printf(text, "  # %s", strings_get(&ir->strings, op->origin.purpose));
        text_add_char(text, '\n');
    }
}

// An operand that is a word of a block, whose place is known once every block's width is.
typedef struct {
    OpId op;
    uint32_t operand;
    BlockId block;
} BlockUse;

typedef struct {
    DumpReader reader;
    Ir *ir;
    ARRAY(Block) blocks;
    ARRAY(BlockUse) uses;
} IrParser;

// Leaves the index in the block as the last operation's operand.
static bool parse_word(IrParser *parser, uint32_t operand, uint32_t width) {
    DumpReader *reader = &parser->reader;
    BlockUse use = {(OpId)parser->ir->ops.count - 1, operand, 0};
    if (!dump_expect(reader, "%") || !dump_name_number(reader, &use.block))
        return false;
    ARRAY_PUSH(parser->uses, use);
    while (parser->blocks.count <= use.block)
        ARRAY_PUSH(parser->blocks, (Block){.width = 1, .pinned_at = IR_NONE});
    Block *block = &parser->blocks.items[use.block];
    uint32_t *index = &ARRAY_LAST(parser->ir->ops).operands[operand];
    if (dump_accept(reader, "[")) {
        if (!dump_name_number(reader, index) || !dump_expect(reader, "]"))
            return false;
        width += MAX(*index, 1);
    }
    block->width = MAX(block->width, width);
    if (!dump_accept(reader, "@"))
        return true;
    bool is_read = dump_number(reader, &block->pinned_at);
    block->pinned_at -= *index;
    return is_read;
}

static Op parse_operation(DumpReader *reader) {
    for (Engine engine = 0; engine < ENGINE_DEBUG; engine++) {
        if (dump_accept(reader, engine_names[engine])) {
            size_t length = dump_word(reader);
            Op op = op_find(engine, reader->at, length);
            reader->at += op == OP_INVALID ? 0 : length;
            return op;
        }
    }
    return OP_INVALID;
}

static bool parse_line(void *context) {
    IrParser *parser = context;
    DumpReader *reader = &parser->reader;
    Op op = parse_operation(reader);
    if (op == OP_INVALID)
        return dump_fail(reader, "expected an engine and one of its operations");
    IrOp *added = ir_add(parser->ir, op, 0, 0, 0, 0);
    for (uint32_t i = 0; i < op_table[op].operand_count; i++) {
        uint32_t width = role_words(op_table[op].roles[i]);
        if (width ? !parse_word(parser, i, width) : !dump_number(reader, &added->operands[i]))
            return false;
    }
    uint32_t lanes = added->lanes;
    if ((dump_accept(reader, "lanes=") && !dump_number(reader, &lanes)) ||
        !dump_memory(reader, &added->memory))
        return false;
    added->lanes = (LaneMask)lanes;
    if (dump_accept(reader, "# ")) {
        size_t length = strcspn(reader->at, "\r\n");
        added->origin.purpose = strings_intern_bytes(&parser->ir->strings, reader->at, length);
        reader->at += length;
    }
    return true;
}

bool ir_parse(Ir *ir, const Source *source, Error *error) {
    IrParser parser = {.reader = {source, source->text, error}, .ir = ir};
    bool is_read = dump_read_lines(&parser.reader, parse_line, &parser);
    if (is_read) {
        ARRAY_EACH (const Block, block, parser.blocks)
            ir_pinned_block(ir, block->width, block->pinned_at);
        ARRAY_EACH (const BlockUse, use, parser.uses)
            ir->ops.items[use->op].operands[use->operand] += ir->blocks.items[use->block].first;
    }
    ARRAY_FREE(parser.blocks);
    ARRAY_FREE(parser.uses);
    return is_read && ir_verify(ir, error);
}
