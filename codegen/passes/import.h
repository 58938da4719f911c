// From the IR to a graph: each word stands for the last value written to it.
#ifndef VLIW_CODEGEN_PASSES_IMPORT_H
#define VLIW_CODEGEN_PASSES_IMPORT_H

#include "codegen/ir/dag_builder.h"

// What a word holds: a scalar, or one lane of a vector.
typedef struct {
    DagId node;
    uint32_t lane;
} WordValue;

// One importer serves all of an IR's regions, in any order.
typedef struct {
    const VariableId *variable_of; // by Word; IR_NONE where no region reads an earlier one's value
    WordValue *held;               // by Word
    ARRAY(Word) touched;
    DagBuilder builder;
    bool is_entry;
} Importer;

Importer importer_new(const Ir *ir, const VariableId *variable_of);
void importer_free(Importer *importer);

// In the entry, a word that has not been written is zero even if it is a variable.
void import_start(Importer *importer, RegionFacts facts, bool is_entry);
// Any operation but a jump or halt.
void import_op(Importer *importer, const IrOp *op);
// A jump that is taken if the word is not zero, or if it is.
void import_branch(Importer *importer, Word condition, bool if_zero, Origin origin);
// Leaves these words, given in rising order, for later regions.
Dag import_finish(Importer *importer, const Word *outputs, size_t count);

#endif
