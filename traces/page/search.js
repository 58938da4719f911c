// Finds the slots that match every term of a query.
import { parseQuery } from './query.js';
import { Source } from './source.js';
import { QueryError, filterFor } from './terms.js';
/** @import { Filter, Test } from './terms.js' */
/** @import { Trace } from './trace.js' */

/**
 * @typedef {object} Found
 * @property {number[]} events In order.
 * @property {Test | null} address Passes the scratch words that the query names, if it names any.
 * @property {string} problem Why the query means nothing for this kernel, if it does not.
 */

/**
 * Finds the slots of the source lines that hold some text. Null if no line does.
 * @type {(trace: Trace, text: string) => Filter?}
 */
function quotingSource(trace, text) {
    const wanted = text.trim().toLowerCase();
    const lines = Source.of(trace).lines();
    const passes = [false, ...lines.map((line) => line.toLowerCase().includes(wanted))];
    return passes.includes(true) ? { event: (id) => passes[trace.line()[id]] } : null;
}

/** @type {(trace: Trace, filters: Filter[]) => Found} */
function applyFilters(trace, filters) {
    const events = [];
    for (let event = 0; event < trace.count; event++) {
        if (filters.every((filter) => filter.event(event))) events.push(event);
    }
    const tests = filters.flatMap(({ address }) => address ?? []);
    const address = tests.length ? (/** @type {number} */ at) => tests.some((t) => t(at)) : null;
    return { events, address, problem: '' };
}

/** @type {(trace: Trace, query: string) => Found} */
export function search(trace, query) {
    try {
        const terms = parseQuery(query, trace.kernel);
        return applyFilters(
            trace,
            terms.map((term) => filterFor(trace, term)),
        );
    } catch (error) {
        if (!(error instanceof QueryError)) throw error;
        const quoted = quotingSource(trace, query);
        if (quoted) return applyFilters(trace, [quoted]);
        return { events: [], address: null, problem: error.message };
    }
}
