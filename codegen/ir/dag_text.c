// A graph as text, a node to a line:
//
//     line      = [name "="] operation {name} [number] {attribute} ["#" comment]
//     name      = ("s" | "v") number
//     attribute = ("range=" | "memory=") number ".." number | "hint=" number
#include "codegen/ir/dump_reader.h"
#include "codegen/ir/verify.h"

static const char *node_name(unsigned op) {
    static const char *const names[] = {"lane", "pack", "input", "output", "any", "pair", "choice"};
    return op < OP_COUNT ? op_table[op].name : names[op - OP_COUNT];
}

static bool shows_number(unsigned op) {
    return op == OP_CONST || op == NODE_LANE || op == NODE_INPUT || op == NODE_OUTPUT ||
           op == NODE_CHOICE || op == OP_JUMP_INDIRECT;
}

static void format_reference(Text *text, const Dag *dag, DagId id) {
    text_printf(text, "%c%u", node_at(dag, id)->is_vector ? 'v' : 's', id);
}

static void format_node(Text *text, const Dag *dag, DagId id) {
    const DagNode *node = node_at(dag, id);
    if (!node_has_effect(node)) {
        format_reference(text, dag, id);
        text_add(text, " = ");
    }
    text_add(text, node_name(node->op));
    EACH_ARG (arg, node) {
        text_add_char(text, ' ');
        format_reference(text, dag, arg);
    }
    if (shows_number(node->op))
        text_printf(text, " %u", node->number);
    if (node->op != OP_CONST && node->range.span != UINT32_MAX)
        text_printf(text, " range=%u..%u", node->range.low, node->range.low + node->range.span);
    if (node_accesses_memory(node))
        text_printf(text, " memory=%u..%u", node->memory.start, node->memory.end - 1);
    if (node->hint && node->hint != IR_WHEN_NEEDED)
        text_printf(text, " hint=%d", node->hint);
    if (node->origin.line)
        text_printf(text, "  # line %u", node->origin.line);
    text_add_char(text, '\n');
}

void dag_format(Text *text, const Dag *dag) {
    EACH_NODE (id, dag)
        format_node(text, dag, id);
}

typedef struct {
    DumpReader reader;
    Dag *dag;
    ARRAY(DagId) named; // by the number in a name
} DagParser;

static bool is_at_name(DagParser *parser) {
    size_t length = dump_word(&parser->reader);
    const char *at = parser->reader.at;
    return length > 1 && (at[0] == 's' || at[0] == 'v') && at[1] >= '0' && at[1] <= '9';
}

// Returns where the name's node is noted, or null.
static DagId *parse_name(DagParser *parser) {
    uint32_t number;
    parser->reader.at++;
    if (!dump_name_number(&parser->reader, &number))
        return NULL;
    while (parser->named.count <= number)
        ARRAY_PUSH(parser->named, 0);
    return &parser->named.items[number];
}

static bool parse_operation(DagParser *parser, DagNode *node) {
    size_t length = dump_word(&parser->reader);
    for (node->op = 0; node->op < NODE_OP_COUNT; node->op++) {
        if (chars_equal(parser->reader.at, length, node_name(node->op))) {
            parser->reader.at += length;
            return true;
        }
    }
    return dump_fail(&parser->reader, "expected an operation");
}

static bool parse_arguments(DagParser *parser, DagNode *node) {
    while (node->arg_count < VLEN && is_at_name(parser)) {
        const char *name = parser->reader.at;
        const DagId *arg = parse_name(parser);
        if (!arg)
            return false;
        if (!*arg) {
            parser->reader.at = name;
            return dump_fail(&parser->reader, "no earlier line defines this name");
        }
        node->args[node->arg_count++] = *arg;
        if (node_has_effect(node))
            node->is_vector = node_at(parser->dag, *arg)->is_vector;
    }
    return !shows_number(node->op) || dump_number(&parser->reader, &node->number);
}

static bool parse_attributes(DagParser *parser, DagNode *node) {
    node->range = node->op == OP_CONST ? (Range){node->number, 0} : ANY_VALUE;
    if (node_accesses_memory(node))
        node->memory = ANY_MEMORY;
    else if (node->op == OP_TRACE_WRITE)
        node->memory = TRACE_BUFFER;
    if (dump_accept(&parser->reader, "range=")) {
        if (!dump_span(&parser->reader, &node->range.low, &node->range.span))
            return false;
        node->range.span -= node->range.low;
    }
    if (!dump_memory(&parser->reader, &node->memory))
        return false;
    uint32_t hint = 0;
    if (dump_accept(&parser->reader, "hint=") && !dump_number(&parser->reader, &hint))
        return false;
    node->hint = (int32_t)hint;
    return !dump_accept(&parser->reader, "# line ") ||
           dump_number(&parser->reader, &node->origin.line);
}

static bool parse_node(void *context) {
    DagParser *parser = context;
    DagNode node = {.origin = NO_ORIGIN};
    size_t name = SIZE_MAX;
    if (is_at_name(parser)) {
        node.is_vector = *parser->reader.at == 'v';
        const DagId *named = parse_name(parser);
        if (!named || !dump_expect(&parser->reader, "="))
            return false;
        name = (size_t)(named - parser->named.items);
    }
    if (!parse_operation(parser, &node) || !parse_arguments(parser, &node) ||
        !parse_attributes(parser, &node))
        return false;
    if (name != SIZE_MAX)
        parser->named.items[name] = (DagId)parser->dag->nodes.count;
    ARRAY_PUSH(parser->dag->nodes, node);
    return true;
}

bool dag_parse(Dag *dag, const Source *source, Error *error) {
    DagParser parser = {.reader = {source, source->text, error}, .dag = dag};
    ARRAY_PUSH(dag->nodes, (DagNode){.op = OP_NOTE, .range = ANY_VALUE});
    bool ok = dump_read_lines(&parser.reader, parse_node, &parser);
    ARRAY_FREE(parser.named);
    return ok && dag_verify(dag, error);
}
