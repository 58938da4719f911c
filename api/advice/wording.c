#include "api/advice/wording.h"

#define DROP "Drop copies, and slots whose results are never used."
#define ADD_ON_ALU "Do the work of add_imm on alu, with the constants in scratch."
#define SELECT "Compute both sides of short branches, and select."
#define UNROLL "Unroll the loops, so that their passes overlap."
#define KEEP "Keep results in scratch, and store only what the contract needs, once."
#define VECTORISE "Vectorise: do eight items' work in one slot."
#define FUSE "Merge chains of shifts, multiples and sums into fewer multiply_add slots."
#define SPLIT "Split valu slots into eight alu slots each: alu has room."
#define RECORDS "Copy each node beside its children, so that one vload serves two or three steps."
#define REPLAN "Choose afresh which loads become selects, and make each address from the last."

// With no default, so that a new step cannot go without.
StepWording step_wording(PackStep step, bool has_records) {
    switch (step) {
    case PACK_REORDER:
        return (StepWording){"Move independent slots into the same bundles.", {0}};
    case PACK_RENAME:
        return (StepWording){
            "Give each result scratch of its own, and schedule again.",
            {[WORK_LANES] = DROP,
             [WORK_LOADS] = DROP,
             [WORK_CHOICES] = DROP,
             [WORK_CONSTANTS] = DROP,
             [WORK_CONST] = "Make constants by add_imm from a zero word: flow has room.",
             [WORK_ADD_IMM] = ADD_ON_ALU}};
    case PACK_SIMPLIFY:
        return (StepWording){
            "Let loads and stores pass each other where their addresses cannot meet.",
            {[WORK_LANES] = "Work out each value once, and in the builder if it cannot vary.",
             [WORK_LOADS] = "Load each word once, and not at all if its value is known.",
             [WORK_CHOICES] = "Drop the selects and jumps whose outcome is known.",
             [WORK_CONSTANTS] = "Make each constant once, and keep it.",
             [WORK_ADD_IMM] = ADD_ON_ALU}};
    case PACK_BRANCHES:
        return (StepWording){SELECT, {[WORK_JUMPS] = SELECT}};
    case PACK_UNROLL:
        return (StepWording){UNROLL, {[WORK_JUMPS] = UNROLL}};
    case PACK_FORWARD:
        return (StepWording){"Take a stored result from scratch, and do not wait to load it again.",
                             {[WORK_LOADS] = KEEP, [WORK_STORES] = KEEP}};
    case PACK_VECTORISE:
        return (StepWording){VECTORISE,
                             {[WORK_ALU] = VECTORISE,
                              [WORK_LOADS] = "Load adjacent words with one vload.",
                              [WORK_STORES] = "Store adjacent words with one vstore."}};
    case PACK_FUSE:
        return (StepWording){FUSE, {[WORK_LANES] = FUSE}};
    case PACK_STAGGER:
        return (StepWording){
            "Start independent items at different times, so that their phases overlap.", {0}};
    case PACK_LOOKUP:
        return (StepWording){
            "Share the choices on a single bit between selects and arithmetic.",
            {[WORK_LANES] = "Turn arithmetic on a single bit into selects: flow has room.",
             [WORK_LOADS] = "Replace loads from a small table by selects, while other items load.",
             [WORK_CHOICES] = "Turn selects on a single bit into arithmetic."}};
    case PACK_OFFLOAD:
        return (StepWording){SPLIT, {[WORK_VALU] = SPLIT}};
    case PACK_ALGEBRA:
        return (StepWording){
            "Regroup long chains as trees, and order the work so that fewer values are live.",
            {[WORK_LANES] = "Fold an xor with a constant into the table or test that follows it.",
             [WORK_CONSTANTS] = "Make constants from earlier ones on alu."}};
    case PACK_RECORDS:
        return has_records ? (StepWording){RECORDS, {[WORK_LOADS] = RECORDS}}
                           : (StepWording){REPLAN, {[WORK_LANES] = REPLAN, [WORK_LOADS] = REPLAN}};
    case PACK_SEARCH:
    case PACK_STEP_COUNT:
        break;
    }
    return (StepWording){"Search longer for a schedule of the same slots.", {0}};
}
