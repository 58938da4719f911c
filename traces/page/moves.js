// The keyboard's moves. Each starts from the selection if that is in view, and else from the view.
import { bisect, clamp } from './columns.js';
/** @import { State } from './state.js' */

/**
 * The cycle at which a move in a direction enters the view.
 * @type {(state: State, step: number) => number}
 */
function edgeOfView({ view }, step) {
    return step > 0 ? Math.ceil(view.from) : Math.floor(view.to) - 1;
}

/**
 * The first event that a move in a direction may stop at. It can be one past either end.
 * @type {(state: State, step: number) => number}
 */
function firstStop(state, step) {
    const { trace, chosen, isCursorInView } = state;
    if (isCursorInView && chosen.event >= 0) return chosen.event + step;
    const cycle = isCursorInView ? chosen.cursor : edgeOfView(state, step);
    return step > 0 ? trace.eventFrom(cycle) : trace.eventFrom(cycle + 1) - 1;
}

/** @type {(state: State, cycle: number) => void} */
export function goToCycle(state, cycle) {
    state.set({ cursor: clamp(cycle, 0, state.cycles - 1), event: -1 });
    state.reveal(state.chosen.cursor, false);
}

/** @type {(state: State, step: number) => void} */
export function stepCycle(state, step) {
    goToCycle(state, state.isCursorInView ? state.chosen.cursor + step : edgeOfView(state, step));
}

/** @type {(state: State, step: number) => void} */
export function stepSlot(state, step) {
    state.goTo(firstStop(state, step));
}

/**
 * Goes to the next or previous match, through all the kernels and round again.
 * @type {(state: State, step: number) => void}
 */
export function stepMatch(state, step) {
    const matches = state.matches?.map(({ events }) => events);
    if (!matches) return;
    const { kernel } = state.chosen;
    const [here, stop] = [matches[kernel], firstStop(state, step)];
    const after = bisect(0, here.length, (i) => here[i] >= stop + (step > 0 ? 0 : 1));
    const next = here[step > 0 ? after : after - 1];
    if (next !== undefined) return state.goTo(next);
    for (let i = 1; i <= matches.length; i++) {
        const other = (kernel + i) % matches.length;
        if (matches[other].length) return state.goTo(matches[other].at(step > 0 ? 0 : -1), other);
    }
}

/**
 * Zooms about the selected cycle, which comes to the middle.
 * @type {(state: State, factor: number) => void}
 */
export function zoomOnCursor(state, factor) {
    const { from, to } = state.view;
    const middle = state.isCursorInView ? state.chosen.cursor + 0.5 : (from + to) / 2;
    state.showAround(middle, (to - from) / factor);
}

/** @param {State} state */
export function zoomToSelection(state) {
    const { range, cursor } = state.chosen;
    if (range) state.show(range.from, range.to - range.from);
    else if (cursor >= 0) state.reveal(cursor, true);
}

/** @param {State} state */
export function selectView(state) {
    const { from, to } = state.view;
    state.set({ range: { from: Math.floor(from), to: Math.ceil(to) }, tab: 'range' });
}

/**
 * Moves the selected cycle and drags one end of the range along, as Shift does in an editor.
 * @type {(state: State, cycles: number) => void}
 */
export function extendRange(state, cycles) {
    const { range, cursor } = state.chosen;
    const [first, last] = range ? [range.from, range.to - 1] : [-1, -1];
    let start = state.isCursorInView ? cursor : edgeOfView(state, cycles);
    if (range && !state.isCursorInView) start = cycles > 0 ? last : first;
    const anchor = start === last ? first : start === first ? last : start;
    goToCycle(state, start + cycles);
    const ends = [anchor, state.chosen.cursor];
    state.set({ range: { from: Math.min(...ends), to: Math.max(...ends) + 1 }, tab: 'range' });
}
