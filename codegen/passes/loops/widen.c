// Loop vectorisation: which loops gain from it. wide_loop.h says what they become.
#include "codegen/passes/loops/loops.h"
#include "codegen/passes/loops/wide_loop.h"

#include <math.h>

// Of the cycles that the scalar loop is bound to, what the wide one may take and still repay its
// remainder.
#define WORTHWHILE_SHARE 0.9
// The same if it loads a quarter of scratch each time round, since it may then lose the passes that
// its bound counts on.
#define CROWDED_SHARE 0.5

static void remark_on(const Widening *self, const WideBody *wide, bool pays) {
    if (pays && wide->dag.facts.has_tested_gaps)
        LOOP_REMARK(
            self->compilation, self->id, PASS_WIDEN,
            "it runs as written if a store would meet a later access, which is tested first");
    const char *outcome = pays ? "vectorised in part" : "not vectorised";
    if (wide->serial)
        LOOP_REMARK(self->compilation, self->id, PASS_WIDEN, "%s: %s", outcome,
                    node_touches_memory(wide->serial)
                        ? "an iteration may touch a word that one just before it has stored"
                        : "an iteration needs a value from the one before");
    else if (!pays)
        LOOP_REMARK(self->compilation, self->id, PASS_WIDEN,
                    "not vectorised: vectors would not relieve the engine that binds it");
}

// Where lanes would be serial or go down columns, straight code may find better ones.
static bool is_better_written_out(const Widening *self, const WideBody *wide, double bound) {
    bool is_awkward = wide->serial;
    ARRAY_EACH (const DagNode, node, self->body.dag.nodes) {
        uint32_t stride = self->body.nodes[node->args[0]].stride;
        is_awkward |= node_touches_memory(node) && MIN(stride, -stride) >= VLEN;
    }
    return is_awkward && self->count &&
           written_out_cycles(self->compilation, self->id) < WORTHWHILE_SHARE * bound * self->count;
}

static bool is_crowded(const Widening *self, const WideBody *wide) {
    size_t words = 0;
    ARRAY_EACH (const DagNode, node, wide->dag.nodes)
        words += node->op == OP_LOAD ? node_width(node) : 0;
    return words > self->compilation->machine->scratch_words / 4;
}

static bool widen_if_it_pays(Widening *self) {
    Compilation *compilation = self->compilation;
    LoopDependences dependences;
    if (!dependences_find(&self->body, &dependences)) {
        LOOP_REMARK(compilation, self->id, PASS_WIDEN, "not vectorised: its body is too long");
        return false;
    }
    VariableId first_new = (VariableId)compilation->ranges.count;
    WideBody wide = wide_body_build(compilation, self->id, &self->body, &dependences);
    double bound = bound_after_passes(compilation, &wide.dag) / VLEN;
    double share = is_crowded(self, &wide) ? CROWDED_SHARE : WORTHWHILE_SHARE;
    bool pays = bound < share * bound_after_passes(compilation, &self->original.dag);
    if (pays && is_better_written_out(self, &wide, bound))
        pays = false;
    else
        remark_on(self, &wide, pays);
    if (pays)
        widening_write(self, &wide);
    else
        drop_variables_from(compilation, first_new);
    wide_body_free(&wide);
    ARRAY_FREE(dependences);
    return pays;
}

static bool widen_loop(Compilation *compilation, CfgId id) {
    Widening self = {.compilation = compilation,
                     .id = id,
                     .original = body_analyse(&compilation->regions.items[id].dag)};
    const LoopBody *body = &self.original;
    self.count = constant_count(compilation, id, body);
    bool is_widened = false;
    LoopNotes *notes = &compilation->regions.items[id].loop;
    LoopEntry entry = loop_entry(compilation, id, body, body->test);
    notes->likely_iterations = MIN(body_likely_iterations(body), entry.most_iterations);
    notes->starts_short =
        body->test.kind == TEST_SHORT_OF && (notes->starts_short || entry.starts_short);
    self.original.test.starts_short = notes->starts_short;
    if (body->test.kind && !body_has_varying_vectors(body) && vectors_fit(compilation) &&
        (self.count ? self.count : MIN(body_most_iterations(body), entry.most_iterations)) >=
            VLEN) {
        widening_prepare(&self);
        is_widened = widen_if_it_pays(&self);
    }
    widening_free(&self);
    return is_widened;
}

double widened_bound(Compilation *compilation, CfgId loop) {
    if (!region_is_loop(&compilation->regions, loop))
        return INFINITY;
    LoopBody body = body_analyse(&compilation->regions.items[loop].dag);
    LoopDependences dependences;
    double bound = INFINITY;
    if (body.test.kind && dependences_find(&body, &dependences)) {
        VariableId first_new = (VariableId)compilation->ranges.count;
        WideBody wide = wide_body_build(compilation, loop, &body, &dependences);
        bound = bound_after_passes(compilation, &wide.dag) / VLEN;
        wide_body_free(&wide);
        drop_variables_from(compilation, first_new);
        ARRAY_FREE(dependences);
    }
    body_free(&body);
    return bound;
}

void widen_loops(Compilation *compilation) {
    change_each_loop(compilation, peel_edges);
    if (pass_runs(compilation, PASS_VECTORISE) && vectors_fit(compilation))
        change_each_loop(compilation, vectorise_variables);
    change_each_loop(compilation, widen_loop);
    unswitch_loops(compilation);
    if (pass_runs(compilation, PASS_PIPELINE))
        change_each_loop(compilation, split_extremes);
    unroll_known_loops(compilation, false);
    change_each_loop(compilation, group_iterations);
}
