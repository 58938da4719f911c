// What each term of a query asks of a slot.
import { FAMILY_NAMES, familyOf } from './colours.js';
import { parseRanges, parseValues } from './query.js';
import { Source } from './source.js';
import { SHORT_NAMES, nameAt, slotText } from './text.js';
/** @import { Term } from './query.js' */
/** @import { Trace } from './trace.js' */

/**
 * @typedef {(n: number) => boolean} Test
 *
 * @typedef {object} Filter
 * @property {Test} event
 * @property {Test} [address] The scratch words that it is about, if it is about any.
 *
 * @typedef {(trace: Trace, term: Term) => Filter} Field Throws a QueryError.
 */

/** A term that means nothing for a kernel. Its message is for the reader. */
export class QueryError extends Error {}

/** @type {(message: string) => never} */
const refuse = (message) => {
    throw new QueryError(message);
};

/** @type {(term: Term, parse?: typeof parseRanges) => Test} */
function numberTest({ field, value }, parse = parseRanges) {
    const ranges = parse(value) ?? refuse(`${field}: takes a number, or a range such as 3-5.`);
    return (n) => ranges.some(({ low, high }) => n >= low && n <= high);
}

/**
 * Finds the slots that have a scratch operand with such a word.
 * @type {(trace: Trace, address: Test) => Filter}
 */
function touching(trace, address) {
    const passes = Uint8Array.from({ length: trace.kernel.extent }, (_, at) => +address(at));
    /** @type {Test} */
    const event = (id) =>
        trace.operation(id).operands.some(({ width }, i) => {
            const first = trace.operandAddress(id, i);
            for (let lane = 0; lane < width; lane++) if (passes[first + lane]) return true;
            return false;
        });
    return { event, address };
}

/** @type {(trace: Trace, isWanted: Test) => Filter} */
function touchingMemory(trace, isWanted) {
    /** @type {Test} */
    const event = (id) => {
        const { address, length } = trace.memory(id);
        for (let lane = 0; lane < length; lane++) if (isWanted(address + lane)) return true;
        return false;
    };
    return { event };
}

/**
 * Finds the slots whose entry in a column is the index of a label that passes. Null if none does.
 * @type {(column: ArrayLike<number>, labels: string[], test: (s: string) => boolean) => Filter?}
 */
function labelled(column, labels, test) {
    const passes = labels.map((label) => test(label.toLowerCase()));
    return passes.includes(true) ? { event: (id) => passes[column[id]] } : null;
}

/**
 * Finds the slots that use a named block of scratch, or one word of it such as "v[2]".
 * @type {(trace: Trace, text: string, isPart?: boolean) => Filter?}
 */
function named(trace, text, isPart = false) {
    const { names } = trace.kernel;
    const [, base, lane] = /^(.*)\[(\d+)\]$/.exec(text) ?? [];
    const blocks = names.filter(({ name }) =>
        isPart ? name.toLowerCase().includes(text) : name.toLowerCase() === text,
    );
    const words = names
        .filter(({ name, length }) => name.toLowerCase() === base && Number(lane) < length)
        .map(({ address }) => address + Number(lane));
    if (!blocks.length && !words.length) return null;
    /** @type {Set<unknown>} */
    const wanted = new Set(blocks);
    return touching(trace, (at) => words.includes(at) || wanted.has(nameAt(trace, at)));
}

/**
 * Finds the loads and stores of a region of memory, or of one word of it such as "values[3]".
 * @type {(trace: Trace, text: string) => Filter?}
 */
function inRegion(trace, text) {
    const [, base, index] = /^(.*?)(?:\[(\d+)\])?$/.exec(text) ?? [];
    const region = trace.kernel.regions.find(({ name }) => name.toLowerCase() === base);
    if (!region) return null;
    const first = region.address + Number(index ?? 0);
    return touchingMemory(trace, (at) => at >= first && at < first + (index ? 1 : region.length));
}

/** @type {(trace: Trace, term: Term) => Filter} */
function withNumber(trace, term) {
    const isWanted = numberTest(term, parseValues);
    /** @type {Test} */
    const hasImmediate = (id) =>
        trace
            .operation(id)
            .operands.some(({ width }, i) => !width && isWanted(trace.operands(id)[i] >>> 0));
    return { event: (id) => trace.written(id).some(isWanted) || hasImmediate(id) };
}

/** @param {Trace} trace */
const opNames = (trace) => trace.kernel.ops.map(({ name }) => name);
/** @param {Trace} trace */
const engineNames = (trace) => trace.kernel.engines.map(({ name }) => name);

/** @type {Field} Bare text may mean several things at once, and finds them all. */
function bareText(trace, term) {
    const { value } = term;
    const { ops, purposes } = trace.kernel;
    if (/^s\d+$/.test(value))
        return named(trace, value) ?? touching(trace, (at) => at === Number(value.slice(1)));
    const isNumber = /^(-?\d|[\da-f]{8}$)/.test(value) && parseValues(value) !== null;
    if (isNumber) return withNumber(trace, term);
    /** @param {string} name */
    const isOp = (name) =>
        (/\w/.test(value) ? name.includes(value) : name === value) ||
        [familyOf(name), SHORT_NAMES[name]].includes(value);
    const scratch = named(trace, value, true);
    const meanings = [
        labelled(trace.op, opNames(trace), isOp),
        labelled(trace.engine, engineNames(trace), (name) => name === value),
        labelled(trace.purpose, ['', ...purposes], (name) => name.includes(value)),
        inRegion(trace, value),
        scratch,
    ].filter((meaning) => meaning !== null);
    if (!meanings.length) refuse(`Nothing here is called “${value}”.`);
    const isOnlyOp = ops.some(({ name }) => name === value) && !named(trace, value);
    return {
        event: (id) => meanings.some((meaning) => meaning.event(id)),
        address: isOnlyOp ? undefined : scratch?.address,
    };
}

/** @type {Field} */
function tagged(trace, term) {
    const column = term.field === 'group' ? trace.group : trace.round;
    if (term.value === 'none') return { event: (id) => !column[id] };
    const isWanted = numberTest(term);
    if (!column.some(Boolean)) refuse(`This kernel’s slots have no ${term.field}s.`);
    return { event: (id) => isWanted(column[id] - 1) };
}

/** @type {Field} */
function onLine(trace, term) {
    const isWanted = numberTest(term);
    const source = Source.of(trace);
    /** @param {{name: string}} file */
    const isNamed = ({ name }) =>
        `/${term.file}`.endsWith(`/${name.toLowerCase()}`) ||
        name.toLowerCase().endsWith(`/${term.file}`);
    // A program may give lines of a source that the page does not have.
    const unseen = trace.line().some(Boolean) && { before: 0, lines: Infinity };
    const file = term.file ? source.files.find(isNamed) : (source.files[0] ?? unseen);
    if (!file) refuse(`The page has no source${term.file ? ` called ${term.file}` : ''}.`);
    /** @type {Test} */
    const isLine = (line) =>
        line > file.before && line <= file.before + file.lines && isWanted(line - file.before);
    return { event: (id) => isLine(trace.line()[id]) || isLine(trace.caller()[id]) };
}

/** @type {Field} A slot as the page writes it, or its first few operands. */
function spelledOut(trace, { value }) {
    const isOp = opNames(trace).map((name) => value.startsWith(`${name} `));
    /** @type {(id: number, decimal: boolean) => boolean} */
    const reads = (id, decimal) =>
        `${slotText(trace, id, decimal).toLowerCase()},`.startsWith(`${value},`);
    return { event: (id) => isOp[trace.op[id]] && (reads(id, false) || reads(id, true)) };
}

/** @type {Field} */
function being(trace, { value }) {
    if (value === 'stall') return { event: (id) => trace.stallAfter(id) > 0 };
    if (value !== 'critical') refuse('is: takes stall or critical.');
    const path = new Set(trace.critical());
    return { event: (id) => path.has(id) };
}

/** @type {Record<string, Field>} */
const FIELDS = {
    name: (trace, { value }) => named(trace, value) ?? refuse(`No scratch is called “${value}”.`),
    scratch(trace, term) {
        return touching(trace, numberTest({ ...term, value: term.value.replace(/\bs/g, '') }));
    },
    memory: (trace, term) => inRegion(trace, term.value) ?? touchingMemory(trace, numberTest(term)),
    value(trace, term) {
        const isWanted = numberTest(term, parseValues);
        return { event: (id) => trace.written(id).some(isWanted) };
    },
    op: (trace, { value }) =>
        labelled(trace.op, opNames(trace), (name) => name === value) ??
        refuse(`There is no operation “${value}”.`),
    kind: (trace, { value }) =>
        labelled(trace.op, opNames(trace).map(familyOf), (name) => name === value) ??
        refuse(`kind: takes ${FAMILY_NAMES.join(', ')}.`),
    engine: (trace, { value }) =>
        labelled(trace.engine, engineNames(trace), (name) => name === value) ??
        refuse(`engine: takes ${engineNames(trace).join(', ')}.`),
    purpose(trace, { value }) {
        const labels = ['', ...trace.kernel.purposes];
        return (
            labelled(trace.purpose, labels, (name) => name === value) ??
            labelled(trace.purpose, labels, (name) => !name && value === 'none') ??
            refuse(`No slot has the purpose “${value}”.`)
        );
    },
    group: tagged,
    round: tagged,
    walker(trace, term) {
        const isWanted = numberTest(term);
        if (!trace.walkers().length) refuse('Walkers are known only in a tree walk, from cycle 0.');
        return { event: (id) => trace.walkersOf(id).some(isWanted) };
    },
    cycle(trace, term) {
        const isWanted = numberTest(term);
        return { event: (id) => isWanted(trace.kernel.firstCycle + trace.cycle[id]) };
    },
    pc(trace, term) {
        const isWanted = numberTest(term);
        return { event: (id) => isWanted(trace.pc()[id]) };
    },
    line: onLine,
    slot: (trace, { value }) => ({ event: (id) => trace.slotName(id) === value }),
    text: spelledOut,
    is: being,
};

/** @type {Field} */
export function filterFor(trace, term) {
    if (!term.field) return bareText(trace, term);
    if (Object.hasOwn(FIELDS, term.field)) return FIELDS[term.field](trace, term);
    return refuse(
        `There is no term ${term.field}: but there are ${Object.keys(FIELDS).join(': ')}:`,
    );
}
