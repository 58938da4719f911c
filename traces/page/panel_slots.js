// The side panel's tabs that follow the selection: the slot, scratch at its cycle, and its source.
import { el } from './dom.js';
import { ScratchHistory } from './scratch.js';
import {
    VECTOR_WORDS,
    addressText,
    cycleText,
    formatCount,
    formatCycles,
    formatWord,
    nameAt,
    originText,
    placeText,
    slotText,
} from './text.js';
/** @import { Child } from './dom.js' */
/** @import { State } from './state.js' */
/** @import { Trace } from './trace.js' */

const MOST_LINKS = 40;
const MOST_WORDS = 4096;

/** @param {State} state */
function baseToggle(state) {
    const { decimal } = state.chosen;
    return el('button.link', decimal ? 'show hex' : 'show decimal', {
        onclick: () => state.set({ decimal: !decimal }),
    });
}

/**
 * A named run of words, each of which leads to the slot that wrote it.
 * @param {State} state
 * @param {string} name
 * @param {{value: number, writer: number, live: boolean}[]} words
 */
function wordBlock(state, name, words) {
    const cells = words.map(({ value, writer, live }) =>
        el(live ? 'button' : 'button.dead', formatWord(value, state.chosen.decimal), {
            disabled: writer < 0,
            onclick: () => state.goTo(writer),
        }),
    );
    return el(words.length > 1 ? 'div.block' : 'div.block.single', [
        el('code', name),
        el('div.words', cells),
    ]);
}

/**
 * @param {Trace} trace
 * @param {number} address
 * @param {number} length
 * @param {number} cycle
 */
function wordsAt(trace, address, length, cycle) {
    return Array.from({ length }, (_, lane) =>
        ScratchHistory.of(trace).word(address + lane, cycle),
    );
}

/**
 * @param {State} state
 * @param {number} event
 */
function inputBlocks(state, event) {
    const { trace } = state;
    const { operands, shifted } = trace.operation(event);
    const numbers = trace.operands(event);
    return operands.flatMap(({ role, width }, i) => {
        if (role !== 'in') return [];
        const address = numbers[i] + (shifted ? numbers[numbers.length - 1] : 0);
        return [
            wordBlock(
                state,
                addressText(trace, address, width),
                wordsAt(trace, address, width, trace.cycle[event]),
            ),
        ];
    });
}

/**
 * @param {State} state
 * @param {number} event
 */
function outputBlocks(state, event) {
    const { trace } = state;
    const target = trace.target[event];
    const name = trace.operation(event).stores
        ? `memory[${target}]`
        : addressText(trace, target, trace.operation(event).writes);
    const words = trace.written(event).map((value) => ({ value, writer: -1, live: true }));
    return words.length ? [wordBlock(state, name, words)] : [];
}

/**
 * @param {State} state
 * @param {string} title
 * @param {string} kind
 * @param {number[]} events
 */
function linkList(state, title, kind, events) {
    const { trace } = state;
    const rows = events.slice(0, MOST_LINKS).map((event) =>
        el(
            'button',
            [el('span', cycleText(trace, trace.cycle[event])), el('code', slotText(trace, event))],
            {
                title: placeText(trace, event),
                onclick: () => state.goTo(event),
            },
        ),
    );
    const more =
        events.length > rows.length &&
        el('p.hint', `and ${formatCount(events.length - rows.length)} more`);
    return events.length > 0 && el(`section.links.${kind}`, [el('h2', title), ...rows, more]);
}

/**
 * @param {State} state
 * @returns {Child[]}
 */
export function slotTab(state) {
    const { trace } = state;
    const { event, cursor } = state.chosen;
    if (event < 0) {
        const bundle = linkList(
            state,
            `Cycle ${cycleText(trace, cursor)}`,
            'bundle',
            trace.eventsAt(cursor),
        );
        return [bundle || el('p.hint', 'Click a slot to see its values, and what it depends on.')];
    }
    const wait = trace.wait[event];
    const line = trace.kernel.source.split('\n')[trace.line[event] - 1];
    const [inputs, outputs] = [inputBlocks(state, event), outputBlocks(state, event)];
    const timing = wait
        ? `Its inputs were ready ${formatCycles(wait)} earlier.`
        : 'It ran as soon as its inputs were ready.';
    return [
        el('code.slot', slotText(trace, event)),
        el('p.place', [placeText(trace, event), el('br'), originText(trace, event)]),
        line && el('pre.line', line.trim()),
        el(
            'p.hint',
            timing + (trace.critical.includes(event) ? ' It is on the critical path.' : ''),
        ),
        inputs.length > 0 && el('h2', 'Reads'),
        ...inputs,
        outputs.length > 0 && el('h2', ['Writes', baseToggle(state)]),
        ...outputs,
        linkList(state, 'Producers', 'producers', trace.producers(event)),
        linkList(state, 'Consumers', 'consumers', trace.consumers(event)),
    ];
}

/**
 * The words that have a name or ever a value, in runs of at most a vector.
 * @param {Trace} trace
 */
function scratchBlocks(trace) {
    const history = ScratchHistory.of(trace);
    const blocks = [];
    for (let address = 0, run = null; address < history.extent; address++) {
        const named = nameAt(trace, address);
        if (!named && !history.isEverSet(address)) run = null;
        else if (run && run.named === named && run.length < VECTOR_WORDS) run.length++;
        else blocks.push((run = { named, address, length: 1 }));
    }
    return blocks.map(({ address, length }) => ({
        address,
        length,
        name: addressText(trace, address, length),
    }));
}

/**
 * Scratch at the selected cycle; a search for a name narrows it.
 * @param {State} state
 * @returns {Child[]}
 */
export function scratchTab(state) {
    const { trace, chosen } = state;
    const cycle = chosen.cursor < 0 ? trace.cycles : chosen.cursor;
    const blocks = scratchBlocks(trace);
    const wanted = blocks.filter(({ name }) =>
        name.toLowerCase().includes(chosen.query.trim().toLowerCase()),
    );
    let words = 0;
    const listed = wanted.length ? wanted : blocks;
    const shown = listed.filter(({ length }) => (words += length) <= MOST_WORDS);
    return [
        el('h2', [
            cycle < trace.cycles ? `Before cycle ${cycleText(trace, cycle)}` : 'At the end',
            baseToggle(state),
        ]),
        el(
            'p.hint',
            'Click a cycle to look there, or a word to go to its writer. Pale words are not ' +
                'read again. Search for a name to narrow the list.',
        ),
        ...shown.map(({ address, length, name }) =>
            wordBlock(state, name, wordsAt(trace, address, length, cycle)),
        ),
        shown.length < listed.length &&
            el('p.hint', `Only the first ${formatCount(MOST_WORDS)} words are listed.`),
    ];
}

/**
 * The kernel's source, with the slots that each line cost.
 * @param {State} state
 * @returns {Child[]}
 */
export function sourceTab(state) {
    const { trace, chosen } = state;
    const lines = trace.kernel.source.trimEnd().split(/\r?\n/);
    const slots = new Int32Array(lines.length + 1);
    for (const line of trace.line) slots[line]++;
    const most = slots.subarray(1).reduce((a, b) => Math.max(a, b), 1);
    const rows = lines.map((text, i) => {
        const query = `line:${i + 1}`;
        const isCurrent =
            chosen.event >= 0 ? trace.line[chosen.event] === i + 1 : chosen.query === query;
        const count = slots[i + 1];
        const cost = el('span.cost', count > 0 && formatCount(count), {
            style: `--share: ${(100 * count) / most}%`,
        });
        return el(
            isCurrent ? 'button.current' : 'button',
            [cost, el('span', String(i + 1)), el('code', text)],
            {
                disabled: !count,
                onclick: () => state.set({ query: chosen.query === query ? '' : query, event: -1 }),
            },
        );
    });
    return [
        el('p.hint', 'Slots run for each line. Click a line to light up its slots.'),
        el('div.source', rows),
    ];
}
