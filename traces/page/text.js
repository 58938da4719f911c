// Numbers, addresses and slots as text.
import { bisect } from './trace.js';
/** @import { Trace } from './trace.js' */

export const VECTOR_WORDS = 8;
const LARGEST_DECIMAL = 1 << 20;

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
 * @param {number} word
 * @param {boolean} decimal
 */
export function formatWord(word, decimal) {
    return decimal ? String(word) : word.toString(16).padStart(8, '0');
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
 * Names `length` words as assembly does: "sum", "v[2]" or "s17".
 * @param {Trace} trace
 * @param {number} address
 */
export function addressText(trace, address, length = 1) {
    const block = nameAt(trace, address);
    if (!block) return `s${address}`;
    const isWhole = address === block.address && block.length === length;
    return isWhole ? block.name : `${block.name}[${address - block.address}]`;
}

/**
 * @param {Trace} trace
 * @param {number} event
 */
export function slotText(trace, event) {
    const { name, operands, shifted } = trace.operation(event);
    const texts = trace.operands(event).map((operand, i) => {
        // An offset usually picks a lane, so its base reads best as a vector.
        const isBase = shifted && nameAt(trace, operand)?.length === VECTOR_WORDS;
        const { width } = operands[i];
        if (width) return addressText(trace, operand, isBase ? VECTOR_WORDS : width);
        return operand < LARGEST_DECIMAL ? String(operand) : `0x${formatWord(operand, false)}`;
    });
    return `${name} ${texts.join(', ')}`.trimEnd();
}

/**
 * @param {Trace} trace
 * @param {number} event
 */
export function placeText(trace, event) {
    const cycle = cycleText(trace, trace.cycle[event]);
    return `cycle ${cycle} · pc ${trace.pc[event]} · ${trace.slotName(event)}`;
}

/**
 * @param {Trace} trace
 * @param {number} event
 */
export function originText(trace, event) {
    const parts = [
        trace.kernel.purposes[trace.purpose[event] - 1],
        trace.group[event] && `group ${trace.group[event] - 1}`,
        trace.round[event] && `round ${trace.round[event] - 1}`,
        trace.line[event] && `line ${trace.line[event]}`,
    ];
    return parts.filter(Boolean).join(' · ');
}
