// The Source tab: the kernel's source, with the cycles that each line cost in the whole run.
import { el } from './dom.js';
import { LazyList } from './list.js';
import { parseQuery } from './query.js';
import { Source } from './source.js';
import { formatCount } from './text.js';
/** @import { Child } from './dom.js' */
/** @import { State } from './state.js' */

const SOURCE_ROW_HEIGHT = 17;
/** A longer source does not fit on a screen, and is headed by this many of its costliest lines. */
const [SHORT_SOURCE_LINES, COSTLIEST_LINES] = [40, 5];

/**
 * The selected slot's line, or else the one that the search names, or 0.
 * @param {State} state
 */
export function currentLine({ trace, chosen }) {
    if (chosen.event >= 0) return trace.line()[chosen.event];
    const term = parseQuery(chosen.query, trace.kernel).find(({ field }) => field === 'line');
    return term ? Source.of(trace).lineOf(parseInt(term.value), term.file) || 0 : 0;
}

/**
 * A bundle's cycle is shared among its slots, so a line may have a fraction of one.
 * @param {number} hundredths
 */
function costText(hundredths) {
    const cycles = hundredths / 100;
    if (cycles >= 10) return formatCount(Math.round(cycles));
    return cycles < 0.05 ? '<0.1' : String(+cycles.toFixed(1));
}

/** @type {(state: State) => (line: number, isInPlace: boolean) => HTMLElement} */
function lineMaker(state) {
    const { trace, chosen } = state;
    const source = Source.of(trace);
    const { lineCycles, callerCycles, lineSlots } = trace.details();
    const most = lineCycles.reduce((a, b) => Math.max(a, b), 0);
    const current = currentLine(state);
    return (line, isInPlace) => {
        const [own, called] = [lineCycles[line - 1] ?? 0, callerCycles[line - 1] ?? 0];
        const text = source.text(line).replaceAll('\t', '    ');
        const query = source.label(line, ':');
        const cost = own ? costText(own) : called > 0 && `(${costText(called)})`;
        const cells = [
            el('span.cost', cost, { style: `--share: ${(100 * own) / most}%` }),
            el('span', String(source.place(line).number)),
            el('code', text.trim(), { style: `--indent: ${isInPlace ? text.search(/\S|$/) : 0}` }),
        ];
        return el(isInPlace && line === current ? 'button.current' : 'button', cells, {
            name: `${isInPlace ? 'line' : 'costly'}-${line}`,
            title: own
                ? `${source.label(line)}: ${formatCount(lineSlots[line - 1])} slots ran`
                : '',
            disabled: !cost,
            onclick: () => state.set({ query: chosen.query === query ? '' : query, event: -1 }),
        });
    };
}

/** @type {(state: State) => Child[]} */
export function sourceTab(state) {
    const { kernel } = state.trace;
    const source = Source.of(state.trace);
    const { lineCycles, callerCycles } = state.trace.details();
    const makeLine = lineMaker(state);
    /** @param {number} row */
    const makeRow = (row) => {
        const { file, number } = source.place(row + 1);
        const startsFile = number === 1 && source.files.length > 1;
        return el('div', [startsFile && el('h2', file), makeLine(row + 1, true)]);
    };
    const costliest = [...lineCycles.keys()]
        .filter((row) => lineCycles[row] && source.count > SHORT_SOURCE_LINES)
        .sort((a, b) => lineCycles[b] - lineCycles[a])
        .slice(0, COSTLIEST_LINES)
        .map((row) => makeLine(row + 1, false));
    const hints = [
        'Cycles for each line in the whole run; slots in one bundle share its cycle.',
        callerCycles.length > 0 && 'Those in brackets are spent in the function that a line calls.',
        `Click a line to light up its slots${kernel.shown < kernel.cycles ? ' on this page' : ''}.`,
    ];
    return [
        el('p.hint', hints.filter(Boolean).join(' ')),
        costliest.length > 0 && el('div.costliest', [el('h2', 'Costliest lines'), ...costliest]),
        el('div.source', new LazyList(source.count, SOURCE_ROW_HEIGHT, makeRow)),
    ];
}
