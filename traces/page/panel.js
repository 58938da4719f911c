// The side panel. It is rebuilt on every change, and keeps its scroll and its focus through that.
import { byId, el, fill, showChoice } from './dom.js';
import { LazyList } from './list.js';
import { rangeTab } from './panel_range.js';
import { scratchTab } from './panel_scratch.js';
import { slotTab } from './panel_slot.js';
import { currentLine, sourceTab } from './panel_source.js';
import { summaryTab } from './panel_summary.js';
import { formatCount } from './text.js';
/** @import { State, Tab } from './state.js' */

/**
 * @typedef {object} Scroll
 * @property {number} row The row of the tab's long list that is at the top, or -1.
 * @property {number} offset In pixels, past the top of that row or else of the tab.
 *
 * @typedef {object} PanelPlace
 * @property {Partial<Record<Tab, Scroll>>} scrolls
 * @property {string | null} focus The focused button's name; empty for the panel itself.
 */

const TABS = {
    summary: summaryTab,
    slot: slotTab,
    range: rangeTab,
    scratch: scratchTab,
    source: sourceTab,
};

export class Panel {
    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.element = byId('panel');
        // No figure beside a bar is longer than a run's cycles, so with that room the bars line up.
        const longest = Math.max(...state.traces.map(({ kernel }) => kernel.cycles));
        this.element.style.setProperty('--digits', String(formatCount(longest).length));
        /** @type {PanelPlace} */
        this.kept = { scrolls: {}, focus: null };
        /** Whether `kept` is for the next showing, and not to be read off the present one. */
        this.isRestoring = false;
        /** @type {Partial<Record<Tab, string>>} What each tab was about when it was last shown. */
        this.subjects = {};
    }

    /** @private */
    get list() {
        const last = [...this.element.querySelectorAll('lazy-list')].pop();
        return last instanceof LazyList ? last : undefined;
    }

    place() {
        const { element, kept, list } = this;
        const tab = /** @type {Tab | undefined} */ (element.dataset.tab);
        if (this.isRestoring || !tab) return kept;
        const { top } = element.getBoundingClientRect();
        const row = list?.rowAt(top) ?? -1;
        const rowTop = row < 0 ? undefined : list?.row(row).getBoundingClientRect().top;
        kept.scrolls[tab] = {
            row,
            offset: rowTop === undefined ? element.scrollTop : top - rowTop,
        };
        const focused = document.activeElement;
        kept.focus = element.contains(focused) ? (focused?.getAttribute('name') ?? '') : null;
        return kept;
    }

    /** @param {PanelPlace} place */
    restore(place) {
        this.kept = place;
        this.isRestoring = true;
    }

    /** @param {Tab} tab */
    rewind(tab) {
        delete this.kept.scrolls[tab];
    }

    show() {
        const { state, element } = this;
        const { chosen, trace, tabs } = state;
        const tab = tabs.includes(chosen.tab) ? chosen.tab : 'summary';
        const { scrolls, focus } = this.place();
        const isNewSubject = this.noteSubject(tab);
        if (isNewSubject && tab !== 'source') this.rewind(tab);
        showChoice('tabs', tabs, tab, (other) => state.set({ tab: other }));
        element.dataset.tab = tab;
        document.body.classList.toggle('wide', Boolean(trace.kernel.report) || tab === 'source');
        fill(element, [state.traces.length > 1 && this.kernelChoice(), ...TABS[tab](state)]);
        this.scrollTo(scrolls[tab] ?? { row: -1, offset: 0 });
        if (tab === 'source' && (isNewSubject || !scrolls.source))
            this.reveal(currentLine(state) - 1);
        if (focus !== null) this.focusOn(focus);
        this.isRestoring = false;
    }

    /**
     * Whether a tab is about something else than when it was last shown.
     * @private
     * @param {Tab} tab
     */
    noteSubject(tab) {
        const { kernel, cursor, event, query } = this.state.chosen;
        const subjects = {
            summary: () => [kernel],
            slot: () => [kernel, cursor, event],
            range: () => [],
            scratch: () => [query],
            source: () => [kernel, currentLine(this.state)],
        };
        const before = this.subjects[tab];
        this.subjects[tab] = subjects[tab]().join();
        return !this.isRestoring && before !== undefined && before !== this.subjects[tab];
    }

    /** @private */
    kernelChoice() {
        const { state } = this;
        const buttons = state.traces.map(({ kernel: { name } }, kernel) =>
            el('button', name, {
                name: `kernel-${kernel}`,
                ariaPressed: String(kernel === state.chosen.kernel),
                onclick: () => state.set({ kernel, event: -1 }),
            }),
        );
        return el('div.choice.kernels', buttons);
    }

    /**
     * @private
     * @param {Scroll} scroll
     */
    scrollTo({ row, offset }) {
        const { element } = this;
        const rowTop = row < 0 ? undefined : this.list?.row(row)?.getBoundingClientRect().top;
        if (rowTop === undefined) element.scrollTop = offset;
        else element.scrollTop += rowTop - element.getBoundingClientRect().top + offset;
    }

    /**
     * Brings a row of the long list to the middle, unless it is in view.
     * @private
     * @param {number} row
     */
    reveal(row) {
        const wanted = row < 0 ? undefined : this.list?.row(row)?.getBoundingClientRect();
        const { top, bottom, height } = this.element.getBoundingClientRect();
        if (wanted && (wanted.top < top || wanted.bottom > bottom))
            this.scrollTo({ row, offset: -height / 2 });
    }

    /**
     * If that button has gone, the focus goes to the first of its list, or else to the panel.
     * @private
     * @param {string} name
     */
    focusOn(name) {
        const buttons = [...this.element.querySelectorAll('button')].filter((b) => !b.disabled);
        const target = [name, name.replace(/\d+$/, '0')]
            .map((wanted) => buttons.find((button) => wanted && button.name === wanted))
            .find(Boolean);
        (target ?? this.element).focus({ preventScroll: true });
    }
}
