// Faults that no number of random inputs would find. Each is put into a plain tree walk.
#include "judge/workloads/hash.h"
#include "judge/workloads/walk.h"
#include "tests/judge/proof/audit.h"
#include "tests/suite.h"

// The scratch words.
enum { VALUE, INDEX, NODE, LEFT, RIGHT, NUMBER, FLAG, OTHER, SAVED };

typedef enum { IN_VALUE, IN_ADDRESS, IN_DIVISOR, IN_BRANCH, EFFECT_COUNT } Effect;

typedef enum {
    ON_INPUT,
    ON_NODE,
    ON_LEAF,
    ON_NODE_OF_LEAF,
    ON_HASHED_VALUE,
    ON_HASH_STAGE,
    ON_NARROW_WINDOW,
    ON_HIGH_BITS,
    ON_REMAINDER,
    ON_NO_COMPARISON,
    ON_TWO_WALKERS,
    ON_TWO_ROUNDS,
    TRIGGER_COUNT,
} Trigger;

typedef struct {
    Program program;
    Shape shape;
    Trigger trigger;
    Effect effect;
    uint32_t walker, round; // where it strikes
    Random random;
} Walk;

static void emit(Walk *walk, Slot slot) {
    program_add_bundle(&walk->program);
    program_add_slot(&walk->program, slot);
}

static void apply(Walk *walk, Op op, uint32_t to, uint32_t from, uint32_t number) {
    emit(walk, SLOT(OP_CONST, NUMBER, number));
    emit(walk, SLOT(op, to, from, NUMBER));
}

// Does harm if FLAG is 1.
static void strike(Walk *walk) {
    if (walk->effect == IN_VALUE) {
        emit(walk, SLOT(OP_XOR, VALUE, VALUE, FLAG));
    } else if (walk->effect == IN_ADDRESS) {
        apply(walk, OP_SHL, FLAG, FLAG, 30);
        emit(walk, SLOT(OP_LOAD, FLAG, FLAG));
    } else if (walk->effect == IN_DIVISOR) {
        apply(walk, OP_XOR, FLAG, FLAG, 1);
        emit(walk, SLOT(OP_DIV, FLAG, VALUE, FLAG));
    } else {
        apply(walk, OP_XOR, FLAG, FLAG, 1);
        emit(walk, SLOT(OP_COND_JUMP_REL, FLAG, 1));
        emit(walk, SLOT(OP_ADD_IMM, VALUE, VALUE, 1));
    }
}

// Sets FLAG, after the hash of the chosen round.
static void test_trigger(Walk *walk) {
    uint32_t word = random_word(&walk->random),
             width = 1U << walk->round % (walk->shape.height + 1);
    switch (walk->trigger) {
    case ON_INPUT:
    case ON_HASH_STAGE:
        apply(walk, OP_EQ, FLAG, SAVED, word >> 2);
        break;
    case ON_NODE:
        apply(walk, OP_EQ, FLAG, NODE, word >> 2);
        break;
    case ON_LEAF:
    case ON_NODE_OF_LEAF:
        apply(walk, OP_EQ, FLAG, INDEX, width - 1 + word % width);
        apply(walk, OP_EQ, OTHER, NODE, word >> 2);
        emit(walk, SLOT(OP_AND, FLAG, FLAG, walk->trigger == ON_LEAF ? FLAG : OTHER));
        break;
    case ON_HASHED_VALUE:
        apply(walk, OP_EQ, FLAG, VALUE, word);
        break;
    case ON_NARROW_WINDOW:
        apply(walk, OP_SUB, FLAG, VALUE, word);
        apply(walk, OP_LT, FLAG, FLAG, 3);
        break;
    case ON_HIGH_BITS:
        apply(walk, OP_SHR, FLAG, VALUE, 4);
        apply(walk, OP_EQ, FLAG, FLAG, word >> 4);
        break;
    case ON_REMAINDER:
        apply(walk, OP_MOD, FLAG, VALUE, 1000000007);
        apply(walk, OP_EQ, FLAG, FLAG, word >> 3);
        break;
    case ON_NO_COMPARISON: // (x - 1) & ~x has its top bit only for zero
        apply(walk, OP_XOR, OTHER, VALUE, word);
        apply(walk, OP_SUB, FLAG, OTHER, 1);
        apply(walk, OP_XOR, OTHER, OTHER, UINT32_MAX);
        emit(walk, SLOT(OP_AND, FLAG, FLAG, OTHER));
        apply(walk, OP_SHR, FLAG, FLAG, 31);
        break;
    case ON_TWO_WALKERS:
        emit(walk, SLOT(OP_EQ, FLAG, VALUE, SAVED));
        break;
    default:
        apply(walk, OP_EQ, FLAG, VALUE, word);
        apply(walk, OP_EQ, OTHER, SAVED, ~word);
        emit(walk, SLOT(OP_AND, FLAG, FLAG, OTHER));
    }
}

static void save_if(Walk *walk, bool condition) {
    if (condition)
        emit(walk, SLOT(OP_ADD_IMM, SAVED, VALUE, 0));
}

static void emit_round(Walk *walk, uint32_t walker, uint32_t round) {
    bool strikes = walker == walk->walker && round == walk->round;
    save_if(walk, walk->trigger == ON_INPUT && !round);
    apply(walk, OP_ADD, NODE, INDEX, HEADER_WORDS);
    emit(walk, SLOT(OP_LOAD, NODE, NODE));
    emit(walk, SLOT(OP_XOR, VALUE, VALUE, NODE));
    for (const HashStage *stage = hash_stages; stage < hash_stages + HASH_STAGE_COUNT; stage++) {
        apply(walk, stage->mix, LEFT, VALUE, stage->constant);
        apply(walk, stage->shift, RIGHT, VALUE, stage->amount);
        emit(walk, SLOT(stage->combine, VALUE, LEFT, RIGHT));
        save_if(walk, walk->trigger == ON_HASH_STAGE && stage == hash_stages + 3);
    }
    if (strikes) {
        test_trigger(walk);
        strike(walk);
    }
    save_if(walk, walk->trigger == ON_TWO_WALKERS && walker + 1 == walk->walker);
    save_if(walk, walk->trigger == ON_TWO_ROUNDS && round + 2 == walk->round);
    apply(walk, OP_AND, LEFT, VALUE, 1);
    apply(walk, OP_MUL, INDEX, INDEX, 2);
    emit(walk, SLOT(OP_ADD, INDEX, INDEX, LEFT));
    apply(walk, OP_ADD, INDEX, INDEX, 1);
    apply(walk, OP_LT, LEFT, INDEX, shape_layout(walk->shape).nodes);
    emit(walk, SLOT(OP_MUL, INDEX, INDEX, LEFT));
}

static void emit_walk(Walk *walk) {
    for (uint32_t walker = 0; walker < walk->shape.batch; walker++) {
        uint32_t address = shape_layout(walk->shape).values + walker;
        emit(walk, SLOT(OP_CONST, INDEX, 0));
        emit(walk, SLOT(OP_CONST, NUMBER, address));
        emit(walk, SLOT(OP_LOAD, VALUE, NUMBER));
        for (uint32_t round = 0; round < walk->shape.rounds; round++)
            emit_round(walk, walker, round);
        emit(walk, SLOT(OP_CONST, NUMBER, address));
        emit(walk, SLOT(OP_STORE, NUMBER, VALUE));
    }
}

START_TEST(a_needle_is_found) {
    for (uint32_t seed = 0; seed < test_cases(EFFECT_COUNT); seed++) {
        Walk walk = {.shape = {10, 16, 4},
                     .trigger = _i,
                     .effect = seed % EFFECT_COUNT,
                     .random = {seed * TRIGGER_COUNT + _i}};
        walk.walker = 1 + random_below(&walk.random, walk.shape.batch - 1);
        walk.round = 2 + random_below(&walk.random, walk.shape.rounds - 2);
        if (walk.trigger == ON_LEAF || walk.trigger == ON_NODE_OF_LEAF)
            walk.round = walk.shape.height = 13;
        emit_walk(&walk);
        Machine machine = machine_default();
        Workload *workload = walk_workload(walk.shape);
        ProofClaim claim = {&walk.program,
                            NULL,
                            &machine,
                            workload,
                            workload->memory_words,
                            CONTRACT_VALUES,
                            random_one_in(&walk.random, 2),
                            .max_cycles = DEFAULT_MAX_CYCLES};
        ck_assert_msg(audit_verdict(&claim, PROOF_QUICK_BUDGET, 1, "needle") == PROOF_REFUTED,
                      "seed %u, round %u: not refuted", seed, walk.round);

        workload_free(workload);
        program_free(&walk.program);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_needle_is_found, 0, TRIGGER_COUNT);
}
