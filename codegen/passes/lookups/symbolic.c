#include "codegen/passes/lookups/symbolic.h"

enum {
    MAX_WORDS = 16,    // in one value: what interpolating among sixteen entries can bring together
    MAX_VISITS = 4096, // in one evaluation, which keeps nothing from one way to a node for the next
    MAX_NESTING = 64,
};

// The constant plus the multiples of the words, or else the xor of the constant and the words.
typedef struct {
    bool is_xor;
    unsigned count;
    uint32_t constant;
    struct {
        MaskedWord word;
        uint32_t factor;
    } terms[MAX_WORDS];
} WordSum;

typedef struct {
    const Dag *dag;
    const BitSources *bits;
    uint32_t values;
    unsigned visits, nesting;
} Evaluation;

DagId lowest_bit_source(const Dag *dag, const DagNode *node) {
    uint32_t k;
    if (!node_is_lanewise(node) || !node_constant(dag, node->args[1], &k))
        return 0;
    bool takes_one_bit = (node->op == OP_AND && k == 1) || (node->op == OP_OR && k == ~1U) ||
                         (node->op == OP_SHL && k == 31) ||
                         ((node->op == OP_MUL || node->op == OP_MULTIPLY_ADD) && k == 1U << 31);
    return takes_one_bit ? node->args[0] : 0;
}

static bool set_constant(WordSum *sum, uint32_t constant) {
    sum->is_xor = false;
    sum->count = 0;
    sum->constant = constant;
    return true;
}

static bool is_one_word(const WordSum *sum) {
    return sum->count == 1 && sum->terms[0].factor == 1 && (sum->is_xor || !sum->constant);
}

// One masked word can be written either way, and so can a constant.
static bool convert(WordSum *sum, bool to_xor) {
    if (sum->is_xor != to_xor && sum->count) {
        if (!is_one_word(sum))
            return false;
        uint32_t mask = sum->terms[0].word.mask ^ sum->constant;
        sum->constant = to_xor ? mask : 0;
        sum->terms[0].word.mask = to_xor ? 0 : mask;
    }
    sum->is_xor = to_xor;
    return true;
}

// Adds or xors `factor * b` into `a`.
static bool combine(WordSum *a, WordSum *b, uint32_t factor, bool is_xor) {
    if (!convert(a, is_xor) || !convert(b, is_xor))
        return false;
    a->constant = is_xor ? a->constant ^ b->constant : a->constant + factor * b->constant;
    for (unsigned i = 0; i < b->count; i++) {
        unsigned at = 0;
        while (at < a->count &&
               memcmp(&a->terms[at].word, &b->terms[i].word, sizeof(MaskedWord)) != 0)
            at++;
        if (at == MAX_WORDS)
            return false;
        uint32_t had = at < a->count ? a->terms[at].factor : 0;
        a->count += at == a->count;
        a->terms[at].word = b->terms[i].word;
        a->terms[at].factor = is_xor ? !had : had + factor * b->terms[i].factor;
        if (!a->terms[at].factor)
            a->terms[at] = a->terms[--a->count];
    }
    return true;
}

// `a op k`, for an `a` that is no constant.
static bool apply_constant(WordSum *a, Op op, uint32_t k) {
    if ((op == OP_MUL && k == 1) || (op == OP_AND && k == UINT32_MAX) || (op == OP_OR && k == 0))
        return true;
    if ((op == OP_MUL || op == OP_AND) && k == 0)
        return set_constant(a, 0);
    WordSum scaled = *a;
    return op == OP_MUL && set_constant(a, 0) && combine(a, &scaled, k, false);
}

static bool apply(WordSum *a, Op op, WordSum *b) {
    if (!a->count && !b->count)
        return op_fold(op, a->constant, b->constant, 0, &a->constant);
    bool adds_zero = (op == OP_ADD || op == OP_SUB) && !b->count && !b->constant;
    if (adds_zero)
        return true;
    if (!a->count && op_commutes(op)) {
        WordSum constant = *a;
        *a = *b;
        return apply(a, op, &constant);
    }
    if (op == OP_ADD || op == OP_SUB || op == OP_XOR)
        return combine(a, b, op == OP_SUB ? -1U : 1, op == OP_XOR);
    return !b->count && apply_constant(a, op, b->constant);
}

static bool assumed_bit(const Evaluation *evaluation, DagId id, WordSum *sum) {
    for (unsigned i = 0; i < evaluation->bits->count; i++)
        if (evaluation->bits->sources[i] == id)
            return set_constant(sum, evaluation->values >> i & 1);
    return false;
}

static bool evaluate(Evaluation *evaluation, DagId id, unsigned lane, WordSum *sum);

static bool evaluate_lanewise(Evaluation *evaluation, const DagNode *node, unsigned lane,
                              WordSum *sum) {
    DagId source = lowest_bit_source(evaluation->dag, node);
    if (!(source && assumed_bit(evaluation, source, sum)) &&
        !evaluate(evaluation, node->args[0], lane, sum))
        return false;
    if (node->op == OP_SELECT)
        return !sum->count && evaluate(evaluation, node->args[sum->constant ? 1 : 2], lane, sum);
    WordSum other;
    bool is_multiply_add = node->op == OP_MULTIPLY_ADD;
    if (!evaluate(evaluation, node->args[1], lane, &other) ||
        !apply(sum, is_multiply_add ? OP_MUL : node->op, &other))
        return false;
    return !is_multiply_add ||
           (evaluate(evaluation, node->args[2], lane, &other) && apply(sum, OP_ADD, &other));
}

static bool evaluate_node(Evaluation *evaluation, const DagNode *node, unsigned lane,
                          WordSum *sum) {
    uint32_t address;
    switch (node->op) {
    case OP_VBROADCAST:
        return evaluate(evaluation, node->args[0], 0, sum);
    case NODE_LANE:
        return evaluate(evaluation, node->args[0], node->number, sum);
    case NODE_PACK:
        return evaluate(evaluation, node->args[lane], 0, sum);
    case OP_LOAD: // its number is the last store that it may see
        if (node->number || !node_constant(evaluation->dag, node->args[0], &address))
            return false;
        set_constant(sum, 0);
        sum->terms[0].word = (MaskedWord){address + lane, 0};
        sum->terms[sum->count++].factor = 1;
        return true;
    default:
        return node_is_lanewise(node) && evaluate_lanewise(evaluation, node, lane, sum);
    }
}

static bool evaluate(Evaluation *evaluation, DagId id, unsigned lane, WordSum *sum) {
    const DagNode *node = node_at(evaluation->dag, id);
    if (!node->range.span)
        return set_constant(sum, node->range.low);
    if (node_is_boolean(evaluation->dag, id) && assumed_bit(evaluation, id, sum))
        return true;
    if (++evaluation->visits > MAX_VISITS || evaluation->nesting == MAX_NESTING)
        return false;
    evaluation->nesting++;
    bool is_known = evaluate_node(evaluation, node, lane, sum);
    evaluation->nesting--;
    return is_known;
}

bool evaluate_to_word(const Dag *dag, DagId id, unsigned lane, const BitSources *bits,
                      uint32_t values, MaskedWord *word) {
    WordSum sum;
    if (!evaluate(&(Evaluation){.dag = dag, .bits = bits, .values = values}, id, lane, &sum) ||
        !convert(&sum, false) || !is_one_word(&sum))
        return false;
    *word = sum.terms[0].word;
    return true;
}
