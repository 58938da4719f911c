// Starts the viewer, and redraws the parts of the page that a change concerns.
import { byId } from './dom.js';
import { showControls, showHeadlines, showLegend } from './header.js';
import {
    listenToKeys,
    listenToOverview,
    listenToTimeline,
    showHelp,
    toggleTheme,
} from './input.js';
import { readLink, writeLink } from './link.js';
import { Overview } from './overview.js';
import { showPanel } from './panel.js';
import { State } from './state.js';
import { Timeline } from './timeline.js';
import { Trace } from './trace.js';
/** @import { Choices } from './state.js' */

/** Browsers limit how often the address may change. */
const LINK_DELAY_MS = 150;

class Viewer {
    /** @param {import('./trace.js').Kernel[]} kernels */
    constructor(kernels) {
        this.state = new State(kernels.map((kernel) => new Trace(kernel)));
        this.overview = new Overview(this.state, byId('overview'), byId('frame'));
        this.timeline = new Timeline(this.state, byId('timeline'));
        this.prefersDark = matchMedia('(prefers-color-scheme: dark)');
        /** @type {Partial<Choices>} What the page shows now. */
        this.drawn = {};
        this.drawnSize = '';
        this.frameRequest = this.linkTimer = 0;
    }

    start() {
        const { state } = this;
        readLink(state);
        const troubled = state.traces.findIndex(({ kernel }) => kernel.trouble);
        if (troubled >= 0 && !state.chosen.zoom && state.chosen.cursor < 0)
            state.goToTrouble(troubled);
        showHeadlines(state);
        this.draw();
        this.listen();
        requestAnimationFrame(() => setTimeout(() => performance.mark('painted')));
    }

    /** @private */
    listen() {
        const { state } = this;
        state.onChange = () => {
            this.requestDraw();
            clearTimeout(this.linkTimer);
            this.linkTimer = setTimeout(() => writeLink(state), LINK_DELAY_MS);
        };
        listenToTimeline(state, this.timeline);
        listenToOverview(state, this.overview);
        listenToKeys(state);
        byId('critical').onclick = () => state.set({ critical: !state.chosen.critical });
        byId('theme').onclick = () => toggleTheme(state);
        byId('show-help').onclick = showHelp;
        addEventListener('hashchange', () => readLink(state));
        addEventListener('vliw-reload', () => writeLink(state));
        new ResizeObserver(() => this.requestDraw()).observe(byId('timeline'));
        this.prefersDark.onchange = () => {
            this.drawn = {};
            this.requestDraw();
        };
    }

    /** @private */
    requestDraw() {
        cancelAnimationFrame(this.frameRequest);
        this.frameRequest = requestAnimationFrame(() => this.draw());
    }

    draw() {
        const { state, overview, timeline, drawn } = this;
        const { chosen } = state;
        /** @param {(keyof Choices)[]} names */
        const changed = (...names) => names.some((name) => chosen[name] !== drawn[name]);
        const theme = chosen.theme || (this.prefersDark.matches ? 'dark' : 'light');
        if (changed('theme')) document.documentElement.dataset.theme = theme;
        if (changed('colour', 'lanes', 'critical', 'query')) showControls(state);
        if (changed('colour')) showLegend(state);
        if (changed('tab', 'kernel', 'event', 'cursor', 'range', 'query', 'decimal'))
            showPanel(state);
        const { canvas } = timeline.surface;
        const size = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio].join();
        const stale = size !== this.drawnSize || changed('theme');
        if (stale) overview.draw();
        if (stale || changed('colour', 'lanes')) timeline.layOut();
        overview.placeFrame();
        timeline.draw();
        this.drawn = chosen;
        this.drawnSize = size;
    }
}

const viewer = new Viewer(JSON.parse(byId('kernels').textContent ?? ''));
viewer.start();
// For the console, the tests and the benchmark.
Object.assign(window, { viewer });
