// A graph as text, a node to a line:
//
//     line      = [name "="] operation {name} [number] {attribute} ["#" comment]
//     name      = ("s" | "v") number
//     attribute = ("range=" | "memory=") number ".." number | "hint=" number
#include "codegen/ir/verify.h"

static const char *node_name(unsigned op) {
    static const char *const names[] = {"lane", "pack", "input", "output"};
    return op < OP_COUNT ? op_table[op].name : names[op - OP_COUNT];
}

static bool shows_number(unsigned op) {
    return op == OP_CONST || (op >= OP_COUNT && op != NODE_PACK);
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
    if (node->op == OP_LOAD || node->op == OP_STORE)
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
    const Source *source;
    const char *at;
    Dag *dag;
    ARRAY(DagId) named; // by the number in a name
    Error *error;
} DagParser;

enum { MAX_NAME_NUMBER = 1 << 24 };

static bool fail(const DagParser *parser, const char *message) {
    return error_at(parser->error, parser->source, (size_t)(parser->at - parser->source->text),
                    "%s", message);
}

static bool accept(DagParser *parser, const char *token) {
    parser->at += strspn(parser->at, " \t\r");
    bool is_there = strncmp(parser->at, token, strlen(token)) == 0;
    parser->at += is_there ? strlen(token) : 0;
    return is_there;
}

static bool parse_number(DagParser *parser, uint32_t *number) {
    accept(parser, "");
    Integer integer = {0};
    size_t length = scan_integer(parser->at, strcspn(parser->at, " \n"), &integer);
    parser->at += length;
    *number = integer.word;
    return length || fail(parser, "expected a number");
}

// The first and the last.
static bool parse_span(DagParser *parser, Range *range) {
    uint32_t last = 0;
    bool ok = parse_number(parser, &range->low) &&
              (accept(parser, "..") || fail(parser, "expected '..'")) &&
              parse_number(parser, &last);
    range->span = last - range->low;
    return ok;
}

static bool is_at_name(DagParser *parser) {
    accept(parser, "");
    return (parser->at[0] == 's' || parser->at[0] == 'v') && parser->at[1] >= '0' &&
           parser->at[1] <= '9';
}

// Returns where the name's node is noted, or null.
static DagId *parse_name(DagParser *parser) {
    uint32_t number;
    parser->at++;
    if (!parse_number(parser, &number) ||
        (number > MAX_NAME_NUMBER && !fail(parser, "the name's number is too large")))
        return NULL;
    while (parser->named.count <= number)
        ARRAY_PUSH(parser->named, 0);
    return &parser->named.items[number];
}

static bool parse_operation(DagParser *parser, DagNode *node) {
    accept(parser, "");
    size_t length = strcspn(parser->at, " \r\n");
    for (node->op = 0; node->op <= NODE_OUTPUT; node->op++) {
        if (chars_equal(parser->at, length, node_name(node->op))) {
            parser->at += length;
            return true;
        }
    }
    return fail(parser, "expected an operation");
}

static bool parse_arguments(DagParser *parser, DagNode *node) {
    while (node->arg_count < VLEN && is_at_name(parser)) {
        const char *name = parser->at;
        const DagId *arg = parse_name(parser);
        if (!arg)
            return false;
        if (!*arg) {
            parser->at = name;
            return fail(parser, "no earlier line defines this name");
        }
        node->args[node->arg_count++] = *arg;
        if (node_has_effect(node))
            node->is_vector = node_at(parser->dag, *arg)->is_vector;
    }
    return !shows_number(node->op) || parse_number(parser, &node->number);
}

static bool parse_attributes(DagParser *parser, DagNode *node) {
    node->range = node->op == OP_CONST ? (Range){node->number, 0} : ANY_VALUE;
    if (node->op == OP_LOAD || node->op == OP_STORE)
        node->memory = ANY_MEMORY;
    else if (node->op == OP_TRACE_WRITE)
        node->memory = TRACE_BUFFER;
    if (accept(parser, "range=") && !parse_span(parser, &node->range))
        return false;
    if (accept(parser, "memory=")) {
        Range words;
        if (!parse_span(parser, &words))
            return false;
        node->memory = (MemoryRange){words.low, words.low + words.span + 1};
    }
    uint32_t hint = 0;
    if (accept(parser, "hint=") && !parse_number(parser, &hint))
        return false;
    node->hint = (int32_t)hint;
    return !accept(parser, "# line ") || parse_number(parser, &node->origin.line);
}

static bool parse_node(DagParser *parser) {
    DagNode node = {.origin = NO_ORIGIN};
    size_t name = SIZE_MAX;
    if (is_at_name(parser)) {
        node.is_vector = *parser->at == 'v';
        const DagId *named = parse_name(parser);
        if (!named || !(accept(parser, "=") || fail(parser, "expected '='")))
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

static bool is_at_line_end(DagParser *parser) {
    if (accept(parser, "#"))
        parser->at += strcspn(parser->at, "\n");
    return !*parser->at || accept(parser, "\n");
}

bool dag_parse(Dag *dag, const Source *source, Error *error) {
    DagParser parser = {.source = source, .at = source->text, .dag = dag, .error = error};
    ARRAY_PUSH(dag->nodes, (DagNode){.op = OP_NOTE, .range = ANY_VALUE});
    bool ok = true;
    while (ok && *parser.at)
        ok = is_at_line_end(&parser) ||
             (parse_node(&parser) &&
              (is_at_line_end(&parser) || fail(&parser, "expected the end of the line")));
    ARRAY_FREE(parser.named);
    return ok && dag_verify(dag, error);
}
