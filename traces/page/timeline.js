// The zoomable part of the page: an axis in cycles, and for each kernel a grid and its lanes.
import { clamp } from './columns.js';
import { Grid, LABELLED, LOWEST_TEXT_ROW, TEXT_ROW, gridHeight } from './grid.js';
import { OriginLanes, ScratchLanes } from './lanes.js';
import { GUTTER, MARGIN, Surface } from './surface.js';
import { formatCount } from './text.js';
/** @import { State } from './state.js' */

export const AXIS_HEIGHT = 24;
const TITLE_HEIGHT = 20;
const GRID_SHARE = 0.6;
const [KERNEL_GAP, LANES_GAP] = [8, 2];
const LEAST_FOR_LANES = 90;
const TICK_SPACING = 72;

const LANE_TITLES = {
    groups: 'When each group runs',
    stages: 'When each stage runs',
    scratch: 'Scratch words from write to last read; the line counts live words',
};

/**
 * The smallest of 1, 2, 5, 10, 20... that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
}

export class Timeline {
    /**
     * @param {State} state
     * @param {HTMLElement} canvas
     */
    constructor(state, canvas) {
        this.state = state;
        this.surface = new Surface(canvas);
        /** @type {(Grid | OriginLanes | ScratchLanes)[]} */
        this.bands = [];
        /** @type {{text: string, y: number, strong: boolean}[]} */
        this.titles = [];
        /** Scrolls, if the grids must grow to hold their text. */
        this.plot = /** @type {HTMLElement} */ (canvas.parentElement);
        this.putsTextFirst = false;
    }

    /**
     * Whether cells are wide enough for text, but would be too low for it beside the lanes.
     * @private
     */
    get isCramped() {
        const { view, traces } = this.state;
        // Measured without the scroll bar, which comes and goes with the answer.
        const { offsetWidth, offsetHeight } = this.plot;
        const share = (offsetHeight - AXIS_HEIGHT) / traces.length;
        return (
            (offsetWidth - GUTTER - MARGIN) / (view.to - view.from) >= LABELLED &&
            share < this.kernelHeight(TEXT_ROW) + LEAST_FOR_LANES
        );
    }

    get needsLayOut() {
        return this.isCramped !== this.putsTextFirst;
    }

    /**
     * What each kernel needs with no lanes.
     * @private
     * @param {number} rowHeight
     */
    kernelHeight(rowHeight) {
        const { traces } = this.state;
        const grid = Math.max(...traces.map((trace) => gridHeight(trace, rowHeight)));
        return grid + (traces.length > 1 ? TITLE_HEIGHT : 0) + KERNEL_GAP;
    }

    /** Call when the size, the theme, the colouring or the choice of lanes has changed. */
    layOut() {
        const { state, surface } = this;
        const kernels = state.traces.length;
        this.putsTextFirst = this.isCramped;
        const least = this.putsTextFirst ? this.kernelHeight(LOWEST_TEXT_ROW) : 0;
        surface.canvas.style.minHeight = `${AXIS_HEIGHT + kernels * least}px`;
        surface.measure();
        this.bands = [];
        this.titles = [];
        const share = Math.floor((surface.height - AXIS_HEIGHT) / kernels);
        for (let kernel = 0; kernel < kernels; kernel++)
            this.layOutKernel(kernel, AXIS_HEIGHT + kernel * share, share - KERNEL_GAP);
    }

    /** Brings the selected slot's row into view. */
    scrollToSelection() {
        const { kernel, event } = this.state.chosen;
        const grid = this.bands.find((band) => band.kernel === kernel);
        if (event < 0 || !(grid instanceof Grid)) return;
        const { y } = grid.centre(event);
        const { plot } = this;
        const margin = 2 * grid.rowHeight;
        plot.scrollTop = clamp(plot.scrollTop, y + margin - plot.clientHeight, y - margin);
    }

    /**
     * @private
     * @param {number} kernel
     * @param {number} top
     * @param {number} height
     */
    layOutKernel(kernel, top, height) {
        const { state, surface } = this;
        const { lanes } = state.chosen;
        const { name, inferred } = state.traces[kernel].kernel;
        const bottom = top + height;
        /**
         * @param {string} text
         * @param {boolean} strong
         */
        const addTitle = (text, strong) => {
            this.titles.push({ text, strong, y: top + TITLE_HEIGHT / 2 + 1 });
            top += TITLE_HEIGHT;
        };
        if (state.traces.length > 1) addTitle(name, true);
        const room = bottom - top;
        const spare = this.putsTextFirst ? room : room - LEAST_FOR_LANES;
        const readable = gridHeight(state.traces[kernel], TEXT_ROW);
        const shared = Math.max(room * GRID_SHARE, Math.min(readable, spare));
        const hasLanes = lanes !== 'none' && room - shared >= 2 * TITLE_HEIGHT + LANES_GAP;
        const grid = new Grid(state, kernel, surface, top, hasLanes ? shared : room);
        this.bands.push(grid);
        if (!hasLanes) return;
        top += Math.ceil(grid.height) + LANES_GAP;
        const note = inferred && lanes !== 'scratch' ? ' (inferred from its values)' : '';
        addTitle(LANE_TITLES[lanes] + note, false);
        const place = /** @type {const} */ ([state, kernel, surface, top, bottom - top]);
        const field = lanes === 'groups' ? 'group' : 'purpose';
        this.bands.push(
            lanes === 'scratch' ? new ScratchLanes(...place) : new OriginLanes(...place, field),
        );
    }

    /**
     * What lies at a point, if it is in a band.
     * @param {number} x
     * @param {number} y
     */
    pick(x, y) {
        const band = this.bands.find(({ top, height }) => y >= top && y < top + height);
        if (!band || x < GUTTER || x >= GUTTER + this.surface.plotWidth) return null;
        const cycle = Math.floor(this.surface.cycleAt(x));
        return { kernel: band.kernel, cycle, ...band.pick(cycle, y) };
    }

    draw() {
        const { state, surface } = this;
        surface.clear(state.view);
        this.drawAxis();
        for (const { text, y, strong } of this.titles) {
            if (strong) surface.title(text, y);
            else surface.label(text, GUTTER, y);
        }
        for (const band of this.bands) band.draw();
        surface.inPlot(() => this.drawMarkers());
    }

    /** @private */
    drawAxis() {
        const { surface } = this;
        const step = roundStep(TICK_SPACING / surface.cycleWidth);
        surface.label('cycle', MARGIN, AXIS_HEIGHT / 2);
        const { firstCycle } = this.state.trace.kernel;
        const [from, to] = [firstCycle + surface.span.from, firstCycle + surface.span.to];
        for (let cycle = Math.ceil(from / step) * step; cycle < to; cycle += step) {
            const x = Math.round(surface.x(cycle - firstCycle));
            surface.box(surface.theme.rule, x, 5, 1, AXIS_HEIGHT - 7);
            if (x + 7 * formatCount(cycle).length < surface.width)
                surface.label(formatCount(cycle), x + 4, AXIS_HEIGHT / 2);
        }
    }

    /** @private */
    drawMarkers() {
        const { state, surface } = this;
        const { range, cursor } = state.chosen;
        if (range) this.shade(range.from, range.to, surface.theme.accent, 0, surface.height);
        if (cursor >= 0) this.shade(cursor, cursor + 1, surface.theme.accent, 0, AXIS_HEIGHT - 2);
        if (cursor >= 0 && state.chosen.event < 0)
            this.shade(cursor, cursor + 1, surface.theme.accent, 0, surface.height);
        for (const band of this.bands) {
            const { trouble } = band.trace.kernel;
            if (trouble)
                this.shade(
                    trouble.cycle,
                    trouble.cycle + 1,
                    surface.theme.bad,
                    band.top,
                    band.height,
                );
        }
    }

    /**
     * @private
     * @type {(from: number, to: number, colour: string, top: number, height: number) => void}
     */
    shade(from, to, colour, top, height) {
        const { surface } = this;
        const left = Math.round(Math.max(surface.x(from), 0));
        const right = Math.round(Math.min(surface.x(to), surface.width));
        if (right < left) return;
        surface.context.globalAlpha = 0.16;
        surface.box(colour, left, top, right - left, height);
        surface.context.globalAlpha = 1;
        for (const x of [left - 1, right - 1]) surface.box(colour, x, top, 1, height);
    }
}
