// The Scratch tab: every word's value at the selected cycle.
import { el } from './dom.js';
import { LazyList } from './list.js';
import { baseToggle, scratchBlock } from './panel_parts.js';
import { ScratchHistory } from './scratch.js';
import { VECTOR_WORDS, cycleText, nameAt } from './text.js';
/** @import { Child } from './dom.js' */
/** @import { State } from './state.js' */
/** @import { Test } from './terms.js' */
/** @import { Trace } from './trace.js' */

const BLOCK_HEIGHT = 56;

/**
 * The wanted words in runs of at most a vector. By default they are those with a name or a use.
 * @param {Trace} trace
 * @param {Test | null} [isWanted]
 */
function scratchRuns(trace, isWanted) {
    const history = ScratchHistory.of(trace);
    const runs = [];
    for (let address = 0, run = null; address < trace.kernel.scratchWords; address++) {
        const block = nameAt(trace, address);
        if (!(isWanted ? isWanted(address) : block || history.isEverUsed(address))) run = null;
        else if (run && run.block === block && run.length < VECTOR_WORDS) run.length++;
        else runs.push((run = { block, address, length: 1 }));
    }
    return runs;
}

/** @type {(state: State) => Child[]} */
export function scratchTab(state) {
    const { trace, chosen } = state;
    const { kernel } = trace;
    const cycle = chosen.cursor < 0 ? kernel.shown : Math.min(chosen.cursor, kernel.shown);
    const isEnd = kernel.firstCycle + cycle >= kernel.cycles && kernel.verdict !== 'fault';
    const runs = scratchRuns(trace, state.matches?.[chosen.kernel].address);
    const recordedEnd = kernel.firstCycle + kernel.recorded;
    const until =
        recordedEnd < kernel.cycles ? ` before cycle ${cycleText(trace, kernel.recorded)}` : '';
    const hints = [
        'Click a cycle to look there, or a word to go to its writer.',
        `Pale words are not read again${until}.`,
        kernel.firstCycle > 0 && 'A ? was written before the page starts.',
        'Search for a name or an address to narrow the list.',
    ];
    return [
        el('h2', [
            isEnd ? 'At the end' : `Before cycle ${cycleText(trace, cycle)}`,
            baseToggle(state),
        ]),
        el('p.hint', hints.filter(Boolean).join(' ')),
        new LazyList(runs.length, BLOCK_HEIGHT, (row) =>
            scratchBlock(state, runs[row].address, runs[row].length, cycle),
        ),
        !runs.length && el('p', 'There are no such words.'),
    ];
}
