// The input pass: finds the words that live across jumps, and turns each region into a graph.
#include "codegen/passes/flow/liveness.h"
#include "codegen/passes/flow/stages.h"
#include "codegen/passes/import.h"
#include "codegen/passes/list.h"

typedef struct {
    VariableId *variable_of; // by Word
    ARRAY(Word) word_of;     // by VariableId
} Variables;

// Until the variables are numbered, mentions name words.
typedef struct {
    Mentions mentions;
    CfgId *read_in, *written_in; // by Word: the last region that did, from 1
} Scan;

static void scan_read(Scan *scan, CfgId id, Word word) {
    if (scan->written_in[word] != id + 1 && scan->read_in[word] != id + 1 && id != 0)
        ARRAY_PUSH(scan->mentions, (Mention){word, id, false});
    scan->read_in[word] = id + 1;
}

static void scan_op(Scan *scan, CfgId id, IrOp op) {
    Word words[IR_MAX_READS];
    op.lanes = ALL_LANES; // as the importer reads them
    for (unsigned i = ir_reads(&op, words); i--;)
        scan_read(scan, id, words[i]);
    for (Word word = op.operands[0]; word < op.operands[0] + ir_write_width(&op); word++) {
        if (scan->written_in[word] != id + 1)
            ARRAY_PUSH(scan->mentions, (Mention){word, id, true});
        scan->written_in[word] = id + 1;
    }
}

static Mentions scan_words(const Ir *ir, const Cfg *regions) {
    Scan scan = {.read_in = NEW(CfgId, ir->block_of.count),
                 .written_in = NEW(CfgId, ir->block_of.count)};
    for (CfgId id = 0; id < regions->count && regions->count > 1; id++) {
        const CodeRegion *region = &regions->items[id];
        ARRAY_EACH (const OpId, op, region->ops)
            scan_op(&scan, id, ir->ops.items[*op]);
        if (region->branches)
            scan_read(&scan, id, region->condition);
    }
    memory_free(scan.read_in);
    memory_free(scan.written_in);
    return scan.mentions;
}

// A variable is a word that some region after the entry reads before it writes it.
static Variables find_variables(const Ir *ir, Cfg *regions) {
    Mentions mentions = scan_words(ir, regions);
    Variables variables = {.variable_of = NEW(VariableId, ir->block_of.count)};
    ARRAY_EACH (const Mention, mention, mentions)
        variables.variable_of[mention->variable] |= !mention->is_write;
    for (Word word = 0; word < ir->block_of.count; word++) {
        bool is_variable = variables.variable_of[word];
        variables.variable_of[word] = is_variable ? (VariableId)variables.word_of.count : IR_NONE;
        if (is_variable)
            ARRAY_PUSH(variables.word_of, word);
    }
    size_t kept = 0;
    ARRAY_EACH (Mention, mention, mentions) {
        mention->variable = variables.variable_of[mention->variable];
        if (mention->variable != IR_NONE)
            mentions.items[kept++] = *mention;
    }
    mentions.count = kept;
    find_liveness(regions, &mentions, 0);
    ARRAY_FREE(mentions);
    return variables;
}

static Dag import_region(const Compilation *compilation, const Variables *variables,
                         Importer *importer, CfgId id) {
    const CodeRegion *region = &compilation->regions.items[id];
    import_start(importer, region_facts(compilation, id == 0, false), id == 0);
    ARRAY_EACH (const OpId, op, region->ops)
        import_op(importer, &compilation->flow->ir.ops.items[*op]);
    if (region->branches)
        import_branch(importer, region->condition, region->is_inverted, region->jump_origin);
    Word *outputs = NEW(Word, region->outputs.count);
    for (size_t i = 0; i < region->outputs.count; i++)
        outputs[i] = variables->word_of.items[region->outputs.items[i]];
    Dag dag = import_finish(importer, outputs, region->outputs.count);
    memory_free(outputs);
    return dag;
}

void import_regions(Compilation *compilation) {
    Variables variables = find_variables(&compilation->flow->ir, &compilation->regions);
    add_variables(compilation, (uint32_t)variables.word_of.count);
    Importer importer = importer_new(&compilation->flow->ir, variables.variable_of);
    for (CfgId id = 0; id < compilation->regions.count; id++) {
        CodeRegion *region = &compilation->regions.items[id];
        region->dag = import_region(compilation, &variables, &importer, id);
        region->is_inverted = false;
        ARRAY_FREE(region->ops);
    }
    importer_free(&importer);
    memory_free(variables.variable_of);
    ARRAY_FREE(variables.word_of);
}
