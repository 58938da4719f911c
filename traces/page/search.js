// Finds the slots that match every term of a query. A term is `field:value`, or bare text to look
// for in the operation, engine, purpose and operand names. Quotes keep spaces in a term.
import { familyOf } from './colours.js';
import { nameAt } from './text.js';
/** @import { Trace } from './trace.js' */

/** @typedef {(event: number) => boolean} EventTest */

/**
 * Tests a number against "5", "0x1f" or the inclusive range "3-7".
 * @param {string} text
 */
function numberTest(text) {
    const [low, high = low] = text.split('-').map((part) => (part ? Number(part) : NaN));
    return (/** @type {number} */ n) => n >= low && n <= high;
}

/**
 * Whether an event has a scratch operand with a word that passes `test`.
 * @param {Trace} trace
 * @param {(address: number) => boolean} test
 * @returns {EventTest}
 */
function touches(trace, test) {
    const passes = Uint8Array.from({ length: trace.kernel.extent }, (_, at) => +test(at));
    const first = trace.firstOperand();
    const all = trace.kernel.events.operands;
    return (event) => {
        const { operands, shifted } = trace.operation(event);
        const shift = shifted ? all[first[event + 1] - 1] : 0;
        for (let i = 0; i < operands.length; i++) {
            for (let lane = 0; lane < operands[i].width; lane++) {
                if (passes[all[first[event] + i] + shift + lane]) return true;
            }
        }
        return false;
    };
}

/**
 * @param {ArrayLike<number>} column Indices into `names`.
 * @param {string[]} names
 * @param {(name: string) => boolean} test
 * @returns {EventTest}
 */
function named(column, names, test) {
    const passes = names.map(test);
    return (event) => passes[column[event]];
}

/**
 * @param {Trace} trace
 * @param {string} term
 * @returns {EventTest}
 */
function termTest(trace, term) {
    const { ops, engines, purposes } = trace.kernel;
    const [, field, value = ''] = /^(\w+):(.*)$/.exec(term) ?? [];
    const isNumber = numberTest(value);
    /** @param {string} name */
    const isValue = (name) => name.toLowerCase() === value;
    /** @param {string} name */
    const hasTerm = (name) => name.toLowerCase().includes(term);
    const opNames = ops.map((op) => op.name);
    const engineNames = engines.map((engine) => engine.name);
    /** @param {(name: string) => boolean} test */
    const hasName = (test) => touches(trace, (at) => test(nameAt(trace, at)?.name ?? ''));
    switch (field) {
        case 'group':
        case 'round':
            return (event) => isNumber(trace[field][event] - 1);
        case 'cycle':
            return (event) => isNumber(trace.kernel.firstCycle + trace.cycle[event]);
        case 'pc':
        case 'line':
            return (event) => isNumber(trace[field][event]);
        case 'value':
            return (event) => trace.written(event).some(isNumber);
        case 'scratch':
            return touches(trace, isNumber);
        case 'name':
            return hasName(isValue);
        case 'op':
            return named(trace.op, opNames, isValue);
        case 'kind':
            return named(trace.op, opNames.map(familyOf), isValue);
        case 'engine':
            return named(trace.engine, engineNames, isValue);
        case 'purpose':
            return named(trace.purpose, ['', ...purposes], isValue);
    }
    if (/^s\d+$/.test(term) && !trace.kernel.names.some(({ name }) => name === term)) {
        return touches(trace, numberTest(term.slice(1)));
    }
    const tests = [
        named(trace.op, opNames, hasTerm),
        named(trace.engine, engineNames, (name) => name === term),
        named(trace.purpose, ['', ...purposes], hasTerm),
        hasName(hasTerm),
    ];
    return (event) => tests.some((test) => test(event));
}

/**
 * The matching events, in order.
 * @param {Trace} trace
 * @param {string} query
 */
export function search(trace, query) {
    const terms = query.toLowerCase().match(/(?:"[^"]*"|\S)+/g) ?? [];
    const tests = terms.map((term) => termTest(trace, term.replace(/"([^"]*)"/g, '$1')));
    const matches = [];
    for (let event = 0; event < trace.count; event++) {
        if (tests.every((test) => test(event))) matches.push(event);
    }
    return matches;
}
