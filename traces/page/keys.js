// The keyboard.
import { COLOUR_MODES, hasColours } from './colours.js';
import { byId } from './dom.js';
import {
    extendRange,
    goToCycle,
    selectView,
    stepCycle,
    stepMatch,
    stepSlot,
    zoomOnCursor,
    zoomToSelection,
} from './moves.js';
/** @import { State } from './state.js' */

/** @typedef {Record<string, (press: KeyboardEvent) => unknown>} Actions Spaces part their keys. */

const ZOOM_STEP = 1.5;
/** Shares of the view's width. */
const [PAN_STEP, RANGE_STEP] = [0.2, 0.025];
/** An arrow scrolls the panel by two lines, and a page key by most of its height. */
const [ARROW_PIXELS, PAGE_SHARE] = [36, 0.9];

/** @param {State} state */
export function toggleTheme(state) {
    state.set({ theme: state.isDark ? 'light' : 'dark' });
}

export function showHelp() {
    /** @type {HTMLDialogElement} */ (byId('help')).showModal();
}

/** @type {<T>(options: T[], current: T, step: number) => T} */
const nextOf = (options, current, step) =>
    options[(options.indexOf(current) + step + options.length) % options.length];

const isInPanel = () => Boolean(document.activeElement?.closest('aside'));

/** @type {(state: State) => Actions} */
function moveActions(state) {
    /** @type {(way: 'producers' | 'consumers', press: KeyboardEvent) => void} */
    const follow = (way, { repeat }) => {
        if (state.chosen.event < 0) return;
        // A key that is held down makes one step of the way back.
        state[repeat ? 'goTo' : 'follow'](state.trace[way](state.chosen.event)[0]);
    };
    const stride = () => Math.ceil(RANGE_STEP * (state.view.to - state.view.from));
    const troubled = state.traces.findIndex(({ kernel }) => kernel.trouble);
    return {
        'w + = ArrowUp': () => zoomOnCursor(state, ZOOM_STEP),
        's - ArrowDown': () => zoomOnCursor(state, 1 / ZOOM_STEP),
        'a ArrowLeft': () => state.panBy(-PAN_STEP),
        'd ArrowRight': () => state.panBy(PAN_STEP),
        '0 f': () => state.set({ zoom: null }),
        z: () => zoomToSelection(state),
        Home: () => goToCycle(state, 0),
        End: () => goToCycle(state, state.trace.cycles - 1),
        r: () => selectView(state),
        '<': () => extendRange(state, -1),
        '>': () => extendRange(state, 1),
        'Shift+ArrowLeft': () => extendRange(state, -stride()),
        'Shift+ArrowRight': () => extendRange(state, stride()),
        'Shift+Home': () => extendRange(state, -state.cycles),
        'Shift+End': () => extendRange(state, state.cycles),
        j: () => stepSlot(state, 1),
        k: () => stepSlot(state, -1),
        ',': () => stepCycle(state, -1),
        '.': () => stepCycle(state, 1),
        '[': (press) => follow('producers', press),
        ']': (press) => follow('consumers', press),
        'b Backspace': () => state.trail?.goBack(),
        n: () => stepMatch(state, 1),
        N: () => stepMatch(state, -1),
        e: () => troubled >= 0 && state.goToTrouble(troubled),
    };
}

/** @type {(state: State) => Actions} */
function switchActions(state) {
    const panel = byId('panel');
    const kernels = [...state.traces.keys()];
    /** @type {Actions} */
    const actions = {
        v: () => state.set({ tab: nextOf(state.tabs, state.chosen.tab, 1) }),
        V: () => state.set({ tab: nextOf(state.tabs, state.chosen.tab, -1) }),
        l: () => state.set({ lanes: nextOf(state.laneModes, state.chosen.lanes, 1) }),
        x: () => state.set({ kernel: nextOf(kernels, state.chosen.kernel, 1), event: -1 }),
        c: () => state.set({ critical: !state.chosen.critical }),
        t: () => toggleTheme(state),
        p: () => (isInPanel() ? byId('timeline') : panel).focus({ preventScroll: true }),
        PageUp: () => panel.scrollBy(0, -PAGE_SHARE * panel.clientHeight),
        PageDown: () => panel.scrollBy(0, PAGE_SHARE * panel.clientHeight),
        '/': () => byId('search').focus(),
        '?': showHelp,
        Escape: () => state.set({ event: -1, cursor: -1, range: null, query: '', tab: 'summary' }),
    };
    COLOUR_MODES.forEach((colour, i) => {
        actions[i + 1] = () => hasColours(colour, state.traces) && state.set({ colour });
    });
    return actions;
}

/** @type {() => Actions} These come first while the side panel has the focus and can scroll. */
function panelActions() {
    const panel = byId('panel');
    return {
        ArrowUp: () => panel.scrollBy(0, -ARROW_PIXELS),
        ArrowDown: () => panel.scrollBy(0, ARROW_PIXELS),
        Home: () => panel.scrollTo(0, 0),
        End: () => panel.scrollTo(0, panel.scrollHeight),
    };
}

/** @param {State} state */
function listenToSearchBox(state) {
    const box = /** @type {HTMLInputElement} */ (byId('search'));
    box.oninput = () => state.set({ query: box.value });
    box.onkeydown = ({ key, shiftKey }) => {
        if (key === 'Enter') stepMatch(state, shiftKey ? -1 : 1);
        if (key !== 'Escape') return;
        state.set({ query: '' });
        byId('timeline').focus({ preventScroll: true });
    };
}

/** @type {(state: State) => void} */
export function listenToKeys(state) {
    const anywhere = Object.entries({ ...moveActions(state), ...switchActions(state) });
    const inPanel = [...Object.entries(panelActions()), ...anywhere];
    addEventListener('keydown', (press) => {
        // AltGr, which many layouts need for brackets, can arrive as Ctrl and Alt together.
        const isShortcut = press.metaKey || press.ctrlKey !== press.altKey;
        const isTyping = press.target instanceof HTMLInputElement;
        if (isShortcut || isTyping || document.querySelector('dialog[open]')) return;
        // For a character, Shift has already had its say.
        const key = press.shiftKey && press.key.length > 1 ? `Shift+${press.key}` : press.key;
        const { scrollHeight, clientHeight } = byId('panel');
        const action = (isInPanel() && scrollHeight > clientHeight ? inPanel : anywhere).find(
            ([keys]) => keys.split(' ').includes(key),
        );
        if (!action) return;
        press.preventDefault();
        action[1](press);
    });
    listenToSearchBox(state);
}
