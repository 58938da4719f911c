// The Slot tab: the selected slot's values and dependencies, or the selected cycle's slots.
import { el, linkButton } from './dom.js';
import { LazyList } from './list.js';
import { baseToggle, scratchBlock, wordBlock } from './panel_parts.js';
import { Source } from './source.js';
import {
    addressText,
    cycleText,
    formatCount,
    formatCycles,
    memoryText,
    originText,
    placeText,
    slotText,
} from './text.js';
/** @import { Child } from './dom.js' */
/** @import { State } from './state.js' */

const LINK_ROW_HEIGHT = 18;

/** @type {(state: State, name: string, event: number) => HTMLElement} */
function writtenBlock(state, name, event) {
    const words = state.trace.written(event).map((value) => ({ value, writer: -1, live: true }));
    return wordBlock(state, name, words);
}

/** @type {(state: State, event: number) => HTMLElement[]} */
function inputBlocks(state, event) {
    const { trace } = state;
    const { operands, loads } = trace.operation(event);
    const blocks = operands.flatMap(({ role, width }, i) => {
        const address = trace.operandAddress(event, i);
        const exists = address >= 0 && address + width <= trace.kernel.scratchWords;
        return role === 'in' && exists
            ? scratchBlock(state, address, width, trace.cycle[event])
            : [];
    });
    if (loads)
        blocks.push(writtenBlock(state, memoryText(trace, trace.memory(event).address), event));
    return blocks;
}

/** @type {(state: State, event: number) => HTMLElement[]} */
function outputBlocks(state, event) {
    const { trace } = state;
    const { stores, writes } = trace.operation(event);
    if (!writes) return [];
    const name = stores
        ? memoryText(trace, trace.memory(event).address)
        : addressText(trace, trace.operandAddress(event, 0), writes);
    return [writtenBlock(state, name, event)];
}

/** @type {(state: State, title: Child[], kind: string, events: number[]) => Child} */
function linkList(state, title, kind, events) {
    const { trace } = state;
    /** @param {number} row */
    const makeRow = (row) => {
        const event = events[row];
        const text = slotText(trace, event, state.chosen.decimal);
        return el('button', [el('span', cycleText(trace, trace.cycle[event])), el('code', text)], {
            name: `${kind}-${row}`,
            title: placeText(trace, event),
            onclick: () => state.follow(event),
        });
    };
    const list = new LazyList(events.length, LINK_ROW_HEIGHT, makeRow);
    return events.length > 0 && el(`section.links.${kind}`, [el('h2', title), list]);
}

/** @type {(state: State, event: number) => Child[]} */
function timingNotes({ trace }, event) {
    const { fault } = trace.kernel;
    if (fault && event === trace.faulted) {
        return [
            el('p.fault', `It faults: ${fault.message}.`),
            fault.bundle.length > 1 && el('p.hint', 'No slot of its bundle ran:'),
            fault.bundle.length > 1 && el('pre.line', fault.bundle.join('\n')),
        ];
    }
    const [wait, stall] = [trace.wait()[event], trace.stallAfter(event)];
    const notes = [
        wait
            ? `Its inputs were ready ${formatCycles(wait)} earlier.`
            : 'It ran as soon as its inputs were ready.',
        trace.critical().includes(event) && 'It is on the critical path.',
        stall && `A fetch stall of ${formatCycles(stall)} follows.`,
    ];
    return [el('p.hint', notes.filter(Boolean).join(' '))];
}

/** @type {(state: State) => Child[]} */
function cycleSlots(state) {
    const { trace } = state;
    const { cursor } = state.chosen;
    const title = `Cycle ${cycleText(trace, cursor)}`;
    const why = trace.stallsIn(cursor, cursor + 1) ? 'is a fetch stall' : 'has no slots';
    const hint = 'Click a slot, or press j, to see its values and what it depends on.';
    return [
        linkList(state, [title], 'bundle', trace.eventsAt(cursor)) ||
            el('p.hint', cursor < 0 ? hint : `${title} ${why}.`),
    ];
}

/** @type {(state: State) => Child[]} */
export function slotTab(state) {
    const { trace } = state;
    const { event, decimal } = state.chosen;
    const back =
        Boolean(state.trail?.depth) &&
        el(
            'p.back',
            linkButton('back', '← back', () => state.trail?.goBack()),
        );
    if (event < 0) return [back, ...cycleSlots(state)];
    const lines = [trace.line()[event], trace.caller()[event]].filter(Boolean);
    const code = lines
        .map((line) => Source.of(trace).text(line).trim())
        .join('\n')
        .trim();
    const [inputs, outputs] = [inputBlocks(state, event), outputBlocks(state, event)];
    const { consumers } = state.neighboursFor[state.chosen.kernel](event);
    const count = consumers.length > 1 && el('span', formatCount(consumers.length));
    return [
        back,
        el('code.slot', slotText(trace, event, decimal)),
        el('p.place', [placeText(trace, event), el('br'), originText(trace, event)]),
        code && el('pre.line', code),
        ...timingNotes(state, event),
        inputs.length > 0 && el('h2', ['Reads', !outputs.length && baseToggle(state)]),
        ...inputs,
        outputs.length > 0 && el('h2', ['Writes', baseToggle(state)]),
        ...outputs,
        linkList(state, ['Producers'], 'producers', trace.producers(event)),
        linkList(state, ['Consumers', count], 'consumers', consumers),
    ];
}
