// Numbers, addresses and slots as text, written as isa/slot.c writes them for every report.
import { bisect } from './columns.js';
import { Source } from './source.js';
/** @import { Trace } from './trace.js' */

export const VECTOR_WORDS = 8;
/** Smaller numbers are mostly addresses and counts, and larger ones patterns of bits. */
const SMALLEST_HEX = 1 << 20;

/** @type {Record<string, string>} For cells too narrow for an operation's name. */
export const SHORT_NAMES = {
    multiply_add: 'mad',
    vbroadcast: 'vb',
    vselect: 'sel',
    select: 'sel',
    load: 'ld',
    load_offset: 'ld',
    vload: 'vld',
    store: 'st',
    vstore: 'vst',
    const: 'k',
    add_imm: '+k',
    jump: 'jmp',
    cond_jump: 'cj',
    cond_jump_rel: 'cj',
    jump_indirect: 'ji',
};

/**
 * Whole numbers with commas. Intl would cost the first paint its start-up.
 * @param {number} n
 */
export function formatCount(n) {
    return String(n).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** @param {number} n */
export function formatCycles(n) {
    return `${formatCount(n)} ${n === 1 ? 'cycle' : 'cycles'}`;
}

/**
 * Rounds so that 0% and 100% mean none and all.
 * @param {number} share
 */
export function formatPercent(share) {
    const percent = 100 * share;
    if (percent > 0 && percent < 0.1) return '<0.1%';
    if (percent > 99 && percent < 100) return `${Math.floor(10 * percent) / 10}%`;
    return `${percent > 0 && percent < 10 ? percent.toFixed(1) : Math.round(percent)}%`;
}

/**
 * A value or an immediate.
 * @param {number} word
 * @param {boolean} decimal However large it is.
 */
export function formatWord(word, decimal) {
    if (decimal || Math.abs(word) < SMALLEST_HEX) return String(word);
    return `0x${(word >>> 0).toString(16).toUpperCase().padStart(8, '0')}`;
}

/**
 * @param {Trace} trace
 * @param {number} cycle
 */
export function cycleText(trace, cycle) {
    return formatCount(trace.kernel.firstCycle + cycle);
}

/**
 * The innermost named block that holds an address.
 * @param {Trace} trace
 * @param {number} address
 */
export function nameAt(trace, address) {
    const { names } = trace.kernel;
    const end = bisect(0, names.length, (i) => names[i].address > address);
    for (let i = end - 1; i >= Math.max(end - VECTOR_WORDS, 0); i--) {
        if (address < names[i].address + names[i].length) return names[i];
    }
    return undefined;
}

/**
 * Names `length` words of scratch: "sum", "v[2]" or "s17".
 * @param {Trace} trace
 * @param {number} address
 */
export function addressText(trace, address, length = 1) {
    const block = nameAt(trace, address);
    if (!block) return `s${address}`;
    const isWholeVector =
        address === block.address && block.length === VECTOR_WORDS && length === VECTOR_WORDS;
    if (isWholeVector || block.length === 1) return block.name;
    return `${block.name}[${address - block.address}]`;
}

/**
 * "memory[2313] · values[3]", or just the first half where memory has no names.
 * @param {Trace} trace
 * @param {number} at
 */
export function memoryText(trace, at) {
    const region = trace.kernel.regions.find(
        ({ address, length }) => at >= address && at < address + length,
    );
    return `memory[${at}]${region ? ` · ${region.name}[${at - region.address}]` : ''}`;
}

/** @type {(trace: Trace, event: number, decimal: boolean) => string} */
export function slotText(trace, event, decimal) {
    const { name, operands, shifted } = trace.operation(event);
    const texts = trace.operands(event).map((operand, i) => {
        const { width } = operands[i];
        if (!width) return formatWord(operand, decimal);
        // An offset usually picks a lane, so its base reads best as a vector.
        return addressText(trace, operand, shifted ? VECTOR_WORDS : width);
    });
    return `${name} ${texts.join(', ')}`.trimEnd();
}

/**
 * @param {Trace} trace
 * @param {number} event
 */
export function placeText(trace, event) {
    const cycle = cycleText(trace, trace.cycle[event]);
    return `cycle ${cycle} · pc ${trace.pc()[event]} · ${trace.slotName(event)}`;
}

/**
 * "walker 3" or "walkers 3, 8-15".
 * @param {number[]} walkers
 */
function walkersText(walkers) {
    const all = [...new Set(walkers)].sort((a, b) => a - b);
    const firsts = all.filter((walker) => !all.includes(walker - 1));
    const lasts = all.filter((walker) => !all.includes(walker + 1));
    const runs = firsts.map((first, i) => (first < lasts[i] ? `${first}-${lasts[i]}` : first));
    return `${all.length > 1 ? 'walkers' : 'walker'} ${runs.join(', ')}`;
}

/**
 * @param {Trace} trace
 * @param {number} event
 */
export function originText(trace, event) {
    const walkers = trace.walkersOf(event);
    const [line, caller] = [trace.line()[event], trace.caller()[event]];
    const parts = [
        trace.kernel.purposes[trace.purpose[event] - 1],
        trace.group[event] && `group ${trace.group[event] - 1}`,
        trace.round[event] && `round ${trace.round[event] - 1}`,
        walkers.length && walkersText(walkers),
        line &&
            [line, caller]
                .filter(Boolean)
                .map((n) => Source.of(trace).label(n))
                .join(' from '),
    ];
    return parts.filter(Boolean).join(' · ');
}
