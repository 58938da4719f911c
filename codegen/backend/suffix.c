#include "codegen/backend/suffix.h"

// How many issues come before the last start of a cycle, up to `latest`, that splits nothing.
static size_t find_cut(const Graph *graph, const Schedule *whole, uint32_t latest) {
    const Issue *issues = whole->issues.items;
    bool *is_open = NEW(bool, graph->count);
    size_t cut = 0, open = 0;
    bool is_in_table = false;
    for (size_t at = 0; at < whole->issues.count && issues[at].cycle <= latest; at++) {
        if (at && issues[at].cycle != issues[at - 1].cycle && !open && !is_in_table)
            cut = at;
        NodeId node = issues[at].node;
        is_in_table ^= node_is_gate(&graph->nodes[node]);
        open -= is_open[node];
        open += is_open[node] = !issues[at].completes;
    }
    memory_free(is_open);
    return cut;
}

void suffix_cut(Suffix *suffix, const Graph *graph, const Schedule *whole, uint32_t cycles,
                Schedule *part) {
    NodeId *part_ids = NEW(NodeId, graph->count);
    size_t cut = find_cut(graph, whole, whole->cycles - MIN(whole->cycles, cycles));
    for (size_t at = 0; at < cut; at++)
        part_ids[whole->issues.items[at].node] = IR_NONE;
    *suffix = (Suffix){.whole_ids = NEW(NodeId, graph->count)};
    for (NodeId node = 0, count = 0; node < graph->count; node++) {
        if (part_ids[node] != IR_NONE) {
            suffix->whole_ids[count] = node;
            part_ids[node] = count++;
        }
    }
    graph_build_part(&suffix->graph, graph, part_ids);

    schedule_copy(&suffix->prefix, whole);
    suffix->prefix.issues.count = cut;
    suffix->prefix.cycles = cut ? whole->issues.items[cut].cycle : 0;
    part->issues.count = 0;
    part->cycles = whole->cycles - suffix->prefix.cycles;
    part->direction = FORWARD;
    for (size_t at = cut; at < whole->issues.count; at++) {
        Issue issue = whole->issues.items[at];
        issue.node = part_ids[issue.node];
        issue.cycle -= suffix->prefix.cycles;
        ARRAY_PUSH(part->issues, issue);
    }
    memory_free(part_ids);
}

void suffix_join(const Suffix *suffix, const Schedule *part, Schedule *whole) {
    schedule_copy(whole, &suffix->prefix);
    for (size_t nth = 0; nth < part->issues.count; nth++) {
        Issue issue = *schedule_issue(part, nth);
        issue.cycle = suffix->prefix.cycles + issue_cycle(part, &issue);
        issue.node = suffix->whole_ids[issue.node];
        ARRAY_PUSH(whole->issues, issue);
    }
    whole->cycles += part->cycles;
}

void suffix_free(Suffix *suffix) {
    graph_free(&suffix->graph);
    memory_free(suffix->whole_ids);
    schedule_free(&suffix->prefix);
}
