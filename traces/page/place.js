// Keeps the reader's place through reloads, and the way back along links.
//
// The address holds what the page shows, so that it can be shared. That is not always what the
// reader chose: the page jumps to a kernel's trouble, and a shorter run cuts a zoom short. So the
// reader's own choices are kept apart, in the browser's history entry, and a reload starts from
// them.
import { followBookmarks, makeBookmarks } from './bookmarks.js';
import { addressWith, applyFields, fieldsInAddress, fieldsOf } from './link.js';
/** @import { Bookmarks } from './bookmarks.js' */
/** @import { Fields } from './link.js' */
/** @import { Panel, PanelPlace } from './panel.js' */
/** @import { State } from './state.js' */

/**
 * @typedef {object} Entry What the history holds besides the address.
 * @property {Fields} own The reader's own choices.
 * @property {string} trouble Of the kernels that were on show.
 * @property {number} depth How many links were followed to get here.
 * @property {PanelPlace} panel
 * @property {Bookmarks} bookmarks
 */

/** Browsers limit how often the history may change. */
const SAVE_DELAY_MS = 150;
/** These only make sense together. */
const SELECTION_FIELDS = ['kernel', 'cursor', 'slot'];

/**
 * Tells one trouble from another, by what stays the same when only comments are edited.
 * @param {import('./trace.js').Trace} trace
 */
function troubleOf({ kernel: { report, trouble } }) {
    return report && `${report.split('\n')[0]} ${trouble?.event}`;
}

export class Place {
    /**
     * @param {State} state
     * @param {Panel} panel
     */
    constructor(state, panel) {
        this.state = state;
        this.panel = panel;
        this.trouble = state.traces.map(troubleOf).join('');
        /** @type {Fields} */
        this.own = {};
        /** @type {Fields} What was on show when `own` was last brought up to date. */
        this.shown = {};
        this.depth = this.timer = 0;
    }

    /** Call once, when the page has loaded. */
    open() {
        const { state, panel } = this;
        /** @type {Entry | null} */
        const entry = history.state;
        const address = fieldsInAddress();
        const isSameTrouble = Boolean(this.trouble) && entry?.trouble === this.trouble;
        // A link that names a place is followed, but a reload always shows new trouble.
        const isNewTrouble = entry ? !isSameTrouble : !address.zoom && !address.cursor;
        this.own = entry?.own ?? address;
        this.depth = entry?.depth ?? 0;
        applyFields(state, isSameTrouble ? address : this.own);
        this.shown = fieldsOf(state);
        if (entry) {
            const isOwn = SELECTION_FIELDS.every((name) => address[name] === this.own[name]);
            const slot = isOwn ? entry.bookmarks.slot : null;
            followBookmarks(state, entry.panel, { ...entry.bookmarks, slot });
            this.noteChoices();
            panel.restore(entry.panel);
        }
        const troubled = state.traces.findIndex(({ kernel }) => kernel.report);
        if (troubled >= 0 && isNewTrouble) {
            state.goToTrouble(troubled);
            panel.rewind('summary');
        }
        this.shown = fieldsOf(state);
        this.saveSoon();
    }

    /** Call when the reader has gone back or forward, or has edited the address. */
    arrive() {
        /** @type {Entry | null} */
        const entry = history.state;
        applyFields(this.state, fieldsInAddress());
        this.depth = entry?.depth ?? this.depth + 1;
        if (entry) this.panel.restore(entry.panel);
    }

    /**
     * Whatever has changed since the page last moved by itself is the reader's doing.
     * @private
     */
    noteChoices() {
        const now = fieldsOf(this.state);
        const names = Object.keys({ ...now, ...this.shown });
        const changed = names.filter((name) => now[name] !== this.shown[name]);
        if (changed.some((name) => SELECTION_FIELDS.includes(name)))
            changed.push(...SELECTION_FIELDS);
        for (const name of changed) {
            if (name in now) this.own[name] = now[name];
            else delete this.own[name];
        }
        this.shown = now;
    }

    /** @param {'replaceState' | 'pushState'} [how] */
    save(how = 'replaceState') {
        clearTimeout(this.timer);
        this.noteChoices();
        const { own, trouble, depth } = this;
        const panel = this.panel.place();
        /** @type {Entry} */
        const entry = { own, trouble, depth, panel, bookmarks: makeBookmarks(this.state, panel) };
        history[how](entry, '', addressWith(this.shown));
    }

    saveSoon() {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.save(), SAVE_DELAY_MS);
    }

    /** Leaves the present place behind in the history. */
    leave() {
        this.save();
        this.depth++;
        this.save('pushState');
    }

    goBack() {
        if (!this.depth) return;
        this.save();
        this.depth--;
        history.back();
    }
}
