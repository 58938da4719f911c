// What the page shows, the simplest changes to that, and what follows from it for drawing.
import { colouringFor, hasColours } from './colours.js';
import { bucketsOf, clamp, lastResult } from './columns.js';
import { search } from './search.js';
/** @import { ColourMode } from './colours.js' */
/** @import { Trace } from './trace.js' */

/**
 * @typedef {{from: number, to: number}} Span Cycles from `from` up to `to`.
 * @typedef {'groups' | 'stages' | 'scratch' | 'none'} LaneMode
 * @typedef {'summary' | 'slot' | 'range' | 'scratch' | 'source'} Tab
 *
 * @typedef {object} Choices
 * @property {Span | null} zoom Null shows the whole run, however long a reload makes it.
 * @property {Span | null} range
 * @property {number} kernel The one that the selection and the side panel are about.
 * @property {number} event The selected slot, or -1.
 * @property {number} cursor The selected cycle, or -1.
 * @property {ColourMode} colour
 * @property {LaneMode} lanes
 * @property {Tab} tab
 * @property {string} query
 * @property {boolean} critical
 * @property {boolean} decimal
 * @property {'' | 'light' | 'dark'} theme Empty follows the system.
 *
 * @typedef {object} Trail The way back along the links that were followed.
 * @property {number} depth
 * @property {() => void} leave
 * @property {() => void} goBack
 */

/** @type {LaneMode[]} */
export const LANE_MODES = ['groups', 'stages', 'scratch', 'none'];
/** @type {Tab[]} */
export const TAB_NAMES = ['summary', 'slot', 'range', 'scratch', 'source'];

/** In cycles. Operations can be read in a close view, even in a small window. */
const [NARROWEST_VIEW, CLOSE_VIEW] = [4, 24];
/** How strong the other slots stay, from 0 to 1, beside a search's and beside a selection's. */
const [BESIDE_MATCHES, BESIDE_SELECTION] = [0.14, 0.36];

/**
 * Each event's row within its engine. The order of a bundle's slots says little, so they are
 * stacked by colour, which turns speckle into bands.
 * @param {Trace} trace
 * @param {Int32Array} keys
 * @param {number} keyCount
 */
function stackByColour(trace, keys, keyCount) {
    const engines = trace.kernel.engines.length;
    const taken = new Uint16Array(trace.cycles * engines);
    const rows = new Int32Array(trace.count);
    const { items } = bucketsOf(keys, keyCount);
    for (let i = 0; i < items.length; i++) {
        rows[items[i]] = taken[trace.cycle[items[i]] * engines + trace.engine[items[i]]]++;
    }
    return rows;
}

/**
 * The colours and lanes that say most: a source's own stages, or else a walk's staggering.
 * @param {Trace[]} traces
 * @returns {Pick<Choices, 'colour' | 'lanes'>}
 */
function firstLook(traces) {
    const hasStages = hasColours('purpose', traces);
    const isStaggered = hasColours('group', traces) && hasColours('round', traces);
    if (isStaggered && !(hasStages && traces[0].kernel.compiled))
        return { colour: 'round', lanes: 'groups' };
    return hasStages
        ? { colour: 'purpose', lanes: 'stages' }
        : { colour: 'operation', lanes: 'scratch' };
}

export class State {
    /** @param {Trace[]} traces */
    constructor(traces) {
        this.traces = traces;
        this.cycles = Math.max(
            1,
            ...traces.map((t) => Math.max(t.cycles, (t.kernel.trouble?.cycle ?? 0) + 1)),
        );
        /** @type {Choices} */
        this.defaults = {
            zoom: null,
            range: null,
            kernel: 0,
            event: -1,
            cursor: -1,
            ...firstLook(traces),
            tab: 'summary',
            query: '',
            critical: false,
            decimal: false,
            theme: '',
        };
        this.chosen = this.defaults;
        this.onChange = () => {};
        /** @type {Trail | undefined} */
        this.trail = undefined;
        this.prefersDark = matchMedia('(prefers-color-scheme: dark)');

        this.paintFor = lastResult(
            (/** @type {ColourMode} */ mode, /** @type {boolean} */ isDark) => {
                const colouring = colouringFor(mode, traces, isDark);
                const keys = traces.map(colouring.keysOf);
                const rows = traces.map((trace, i) =>
                    stackByColour(trace, keys[i], colouring.keys.length),
                );
                return { colouring, keys, rows };
            },
        );
        this.matchesFor = lastResult((/** @type {string} */ query) => {
            return query.trim() ? traces.map((trace) => search(trace, query)) : null;
        });
        this.neighboursFor = traces.map((trace) =>
            lastResult((/** @type {number} */ event) => {
                const consumers = trace.consumers(event);
                return { consumers, all: consumers.concat(event, trace.producers(event)) };
            }),
        );
        this.marksFor = traces.map((trace) =>
            lastResult((/** @type {ArrayLike<number>} */ events) => {
                const marks = new Uint8Array(trace.count);
                for (let i = 0; i < events.length; i++) marks[events[i]] = 1;
                return marks;
            }),
        );
    }

    /** @param {Partial<Choices>} changes */
    set(changes) {
        this.chosen = { ...this.chosen, ...changes };
        this.onChange();
    }

    get trace() {
        return this.traces[this.chosen.kernel];
    }

    /** @returns {Span} */
    get view() {
        return this.chosen.zoom ?? { from: 0, to: this.cycles };
    }

    get isDark() {
        return this.chosen.theme ? this.chosen.theme === 'dark' : this.prefersDark.matches;
    }

    /** The tabs that the chosen kernel has. */
    get tabs() {
        return TAB_NAMES.filter((tab) => tab !== 'source' || this.trace.kernel.files.length);
    }

    /** The lanes that these kernels have. */
    get laneModes() {
        const has = {
            groups: hasColours('group', this.traces),
            stages: hasColours('purpose', this.traces),
            scratch: true,
            none: true,
        };
        return LANE_MODES.filter((mode) => has[mode]);
    }

    get isCursorInView() {
        const { from, to } = this.view;
        const { cursor } = this.chosen;
        return cursor >= 0 && cursor + 1 > from && cursor < to;
    }

    get paint() {
        return this.paintFor(this.chosen.colour, this.isDark);
    }

    /** Per kernel, what the search finds, or null if there is no search. */
    get matches() {
        return this.matchesFor(this.chosen.query);
    }

    /**
     * Flags the events that stand out, if any do, and says how strong the rest stay, from 0 to 1.
     * @param {number} kernel
     */
    emphasis(kernel) {
        const { chosen } = this;
        const found =
            this.matches?.[kernel].events ?? (chosen.critical && this.traces[kernel].critical());
        if (found) return { marks: this.marksFor[kernel](found), rest: BESIDE_MATCHES };
        if (kernel !== chosen.kernel || chosen.event < 0) return { marks: null, rest: 1 };
        return {
            marks: this.marksFor[kernel](this.neighboursFor[kernel](chosen.event).all),
            rest: BESIDE_SELECTION,
        };
    }

    /**
     * Shows `width` cycles from `from`, as nearly as the run allows.
     * @type {(from: number, width: number) => void}
     */
    show(from, width) {
        width = Math.max(width, NARROWEST_VIEW);
        from = clamp(from, 0, this.cycles - width);
        this.set({ zoom: width < this.cycles ? { from, to: from + width } : null });
    }

    /** @type {(middle: number, width: number) => void} */
    showAround(middle, width) {
        this.show(middle - Math.max(width, NARROWEST_VIEW) / 2, width);
    }

    /**
     * @param {number} factor Above 1 zooms in.
     * @param {number} anchor The cycle that stays put.
     */
    zoomBy(factor, anchor) {
        const { from, to } = this.view;
        const width = Math.max((to - from) / factor, NARROWEST_VIEW);
        this.show(anchor - ((anchor - from) * width) / (to - from), width);
    }

    /** @param {number} share Of the view's width. */
    panBy(share) {
        const { from, to } = this.view;
        this.show(from + share * (to - from), to - from);
    }

    /**
     * Brings a cycle into view.
     * @param {number} cycle
     * @param {boolean} close Zoom in far enough to read.
     */
    reveal(cycle, close) {
        const { from, to } = this.view;
        const width = close && to - from > CLOSE_VIEW ? CLOSE_VIEW : to - from;
        if (width < to - from || cycle < from || cycle + 1 > to)
            this.showAround(cycle + 0.5, width);
    }

    /**
     * @param {number} kernel
     * @param {number} event
     */
    select(kernel, event) {
        const { tab } = this.chosen;
        const cursor = this.traces[kernel].cycle[event];
        this.set({
            kernel,
            event,
            cursor,
            tab: tab === 'scratch' || tab === 'source' ? tab : 'slot',
        });
    }

    /**
     * Selects a slot, if there is one, and moves to it.
     * @type {(event?: number, kernel?: number) => void}
     */
    goTo(event = -1, kernel = this.chosen.kernel) {
        if (event < 0 || event >= this.traces[kernel].count) return;
        this.select(kernel, event);
        this.reveal(this.chosen.cursor, true);
    }

    /**
     * Goes to a slot along a link, leaving a way back.
     * @param {number} [event]
     */
    follow(event = -1) {
        if (event < 0) return;
        this.trail?.leave();
        this.goTo(event);
    }

    /**
     * Goes to where a kernel faulted or went wrong.
     * @param {number} kernel
     */
    goToTrouble(kernel) {
        const { trouble } = this.traces[kernel].kernel;
        this.set({
            kernel,
            event: trouble?.event ?? -1,
            cursor: trouble?.cycle ?? -1,
            tab: 'summary',
        });
        if (trouble) this.reveal(trouble.cycle, true);
    }
}
