// Starts the viewer, and redraws the parts of the page that a change concerns.
import { byId } from './dom.js';
import { LABELLED } from './grid.js';
import { showControls, showHeadlines, showLegend } from './header.js';
import { readKernels } from './kernel.js';
import { listenToKeys, showHelp, toggleTheme } from './keys.js';
import { Overview } from './overview.js';
import { Panel } from './panel.js';
import { Place } from './place.js';
import { listenToOverview, listenToTimeline } from './pointer.js';
import { State } from './state.js';
import { Timeline } from './timeline.js';
import { Trace } from './trace.js';
/** @import { Choices } from './state.js' */

class Viewer {
    constructor() {
        this.state = new State(readKernels().map((data) => new Trace(data)));
        this.overview = new Overview(this.state, byId('overview'), byId('frame'));
        this.timeline = new Timeline(this.state, byId('timeline'));
        this.panel = new Panel(this.state);
        this.place = new Place(this.state, this.panel);
        this.state.trail = this.place;
        /** @type {Partial<Choices>} What the page shows now. */
        this.drawn = {};
        this.drawnSize = '';
        this.frameRequest = 0;
    }

    /** Whether the page opens on a view that needs none of the kernels' details. */
    get opensPlainly() {
        const { traces, defaults, cycles } = this.state;
        const hasPlace = location.hash || history.state || traces.some((t) => t.kernel.report);
        const hasText = innerWidth / cycles >= LABELLED;
        return !hasPlace && !hasText && defaults.lanes !== 'scratch';
    }

    paintFirst() {
        if (this.drawnSize) return;
        showHeadlines(this.state);
        this.draw();
        requestAnimationFrame(() => setTimeout(() => performance.mark('painted')));
    }

    start() {
        this.place.open();
        this.paintFirst();
        this.listen();
    }

    /** @private */
    listen() {
        const { state, place } = this;
        const redrawAll = () => {
            this.drawn = {};
            this.requestDraw();
        };
        state.onChange = () => {
            this.requestDraw();
            place.saveSoon();
        };
        listenToTimeline(state, this.timeline);
        listenToOverview(state, this.overview);
        listenToKeys(state);
        byId('critical').onclick = () => state.set({ critical: !state.chosen.critical });
        byId('theme').onclick = () => toggleTheme(state);
        byId('show-help').onclick = showHelp;
        byId('panel').onscroll = () => place.saveSoon();
        addEventListener('popstate', () => {
            place.arrive();
            redrawAll();
        });
        addEventListener('vliw-reload', () => place.save());
        new ResizeObserver(() => this.requestDraw()).observe(this.timeline.plot);
        state.prefersDark.onchange = redrawAll;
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
        if (changed('theme'))
            document.documentElement.dataset.theme = state.isDark ? 'dark' : 'light';
        if (changed('colour', 'lanes', 'critical', 'query')) showControls(state);
        if (changed('colour', 'theme')) showLegend(state);
        if (changed('tab', 'kernel', 'event', 'cursor', 'range', 'query', 'decimal'))
            this.panel.show();
        overview.fit();
        const { offsetWidth, offsetHeight } = timeline.plot;
        const size = [offsetWidth, offsetHeight, devicePixelRatio].join();
        const stale = size !== this.drawnSize || changed('theme');
        const needsLayOut = stale || changed('colour', 'lanes') || timeline.needsLayOut;
        if (stale) overview.draw();
        if (needsLayOut) timeline.layOut();
        if (needsLayOut || changed('kernel', 'event')) timeline.scrollToSelection();
        overview.placeFrame();
        timeline.draw();
        this.drawn = chosen;
        this.drawnSize = size;
    }
}

const viewer = new Viewer();
// The details follow this script, and the browser has yet to read them.
if (viewer.opensPlainly) viewer.paintFirst();
document.addEventListener('readystatechange', () => viewer.start(), { once: true });
// For the console, the tests and the benchmark.
Object.assign(window, { viewer });
