// Keeps hold of the source lines that the reader is on, while edits move them.
import { renumberLines } from './query.js';
import { Source } from './source.js';
/** @import { PanelPlace } from './panel.js' */
/** @import { Bookmark } from './source.js' */
/** @import { State } from './state.js' */

/**
 * @typedef {object} Bookmarks
 * @property {Bookmark[]} query One for each line number in it.
 * @property {Bookmark | null} top The first line that the Source tab shows.
 * @property {(Bookmark & {op: number}) | null} slot The selected slot's line and operation.
 */

/** @type {(state: State, panel: PanelPlace) => Bookmarks} */
export function makeBookmarks({ trace, chosen: { query, event } }, { scrolls }) {
    const source = Source.of(trace);
    /** @type {Bookmarks} */
    const marks = { query: [], top: null, slot: null };
    if (!source.count) return marks;
    renumberLines(query, (number, file) =>
        marks.query.push(source.bookmark(source.lineOf(number, file))),
    );
    if (scrolls.source && scrolls.source.row >= 0)
        marks.top = source.bookmark(scrolls.source.row + 1);
    const line = event >= 0 && trace.line()[event];
    if (line) marks.slot = { ...source.bookmark(line), op: trace.op[event] };
    return marks;
}

/**
 * Of a line's slots with an operation, the one nearest to the selection; or -1.
 * @type {(state: State, line: number, op: number) => number}
 */
function nearestSlot({ trace, chosen }, line, op) {
    const lines = trace.line();
    const origin = chosen.event >= 0 ? chosen.event : trace.eventFrom(chosen.cursor);
    for (let distance = 0; distance <= trace.count; distance++) {
        for (const event of [origin + distance, origin - distance])
            if (lines[event] === line && trace.op[event] === op) return event;
    }
    return -1;
}

/**
 * Moves the query, the Source tab's scroll and the selection to where their lines are now.
 * @type {(state: State, panel: PanelPlace, marks: Bookmarks) => void}
 */
export function followBookmarks(state, { scrolls }, marks) {
    const source = Source.of(state.trace);
    if (!source.count) return;
    const moved = marks.query.map((mark) => source.place(source.find(mark)).number);
    state.set({ query: renumberLines(state.chosen.query, (number) => moved.shift() ?? number) });
    if (marks.top && scrolls.source) scrolls.source.row = source.find(marks.top) - 1;
    if (!marks.slot || state.chosen.cursor < 0) return;
    const event = nearestSlot(state, source.find(marks.slot), marks.slot.op);
    if (event >= 0) state.set({ event, cursor: state.trace.cycle[event] });
}
