// The strip of utilisation over the whole run, and the frame on it that shows what is in view.
import { GUTTER, MARGIN, SANS, Surface } from './surface.js';
import { formatPercent } from './text.js';
/** @import { State } from './state.js' */
/** @import { Trace } from './trace.js' */

const PADDING = 6;
const COLUMN = 2;
const [ROW_HEIGHT, LOW_ROW_HEIGHT, TITLE_ROW_HEIGHT] = [19, 11, 14];
/** A window lower than this needs its height for the grid. */
const LOW_WINDOW = 700;
/** An engine this busy is what holds the kernel back. */
const SATURATED = 0.85;

/**
 * @typedef {object} Gauge
 * @property {string} name
 * @property {(from: number, to: number) => number} shareOf
 * @property {'bar' | 'hot' | 'bad'} colour
 */

/**
 * @param {Trace} trace
 * @returns {Gauge[]}
 */
function gaugesOf(trace) {
    /** @type {Gauge[]} */
    const gauges = trace.kernel.engines.map(({ name }, engine) => ({
        name,
        shareOf: (from, to) => trace.utilisation(engine, from, to),
        colour: trace.utilisation(engine, 0, trace.cycles) >= SATURATED ? 'hot' : 'bar',
    }));
    if (trace.stalls.length) {
        gauges.push({
            name: 'stalls',
            shareOf: (from, to) => trace.stallsIn(from, to) / (to - from),
            colour: 'bad',
        });
    }
    return gauges;
}

export class Overview {
    /**
     * @param {State} state
     * @param {HTMLElement} canvas
     * @param {HTMLElement} frame
     */
    constructor(state, canvas, frame) {
        this.state = state;
        this.frame = frame;
        this.surface = new Surface(canvas);
        this.gauges = state.traces.map(gaugesOf);
        this.rowHeight = ROW_HEIGHT;
        /** Two kernels' strips need their names. */
        this.titleHeight = state.traces.length > 1 ? TITLE_ROW_HEIGHT : 0;
    }

    /** Takes the height that the window can spare. */
    fit() {
        const kernels = this.gauges.length;
        this.rowHeight = kernels > 1 || innerHeight < LOW_WINDOW ? LOW_ROW_HEIGHT : ROW_HEIGHT;
        const rows = this.gauges.flat().length * this.rowHeight + kernels * this.titleHeight;
        this.surface.canvas.style.height = `${rows + 2 * PADDING}px`;
    }

    draw() {
        const { state, surface } = this;
        surface.measure();
        surface.clear({ from: 0, to: state.cycles });
        let top = PADDING;
        state.traces.forEach((trace, kernel) => {
            if (this.titleHeight) surface.title(trace.kernel.name, top + this.titleHeight / 2);
            top += this.titleHeight;
            for (const gauge of this.gauges[kernel]) {
                this.drawGauge(trace, gauge, top);
                top += this.rowHeight;
            }
        });
    }

    /**
     * @private
     * @param {Trace} trace
     * @param {Gauge} gauge
     * @param {number} top
     */
    drawGauge(trace, { name, shareOf, colour }, top) {
        const { surface } = this;
        const { theme } = surface;
        const height = this.rowHeight - 2;
        const style =
            colour === 'bar'
                ? { colour: theme.ink }
                : { colour: theme[colour], font: `700 ${SANS}` };
        surface.label(name, MARGIN, top + height / 2, style);
        surface.label(formatPercent(shareOf(0, trace.cycles)), GUTTER - 8, top + height / 2, {
            ...style,
            align: 'right',
        });
        const end = Math.round(surface.x(trace.cycles));
        surface.box(theme.well, GUTTER, top, end - GUTTER, height);
        surface.context.fillStyle = theme[colour];
        for (let x = GUTTER; x < end; x += COLUMN) {
            const from = Math.min(Math.floor(surface.cycleAt(x)), trace.cycles - 1);
            const to = Math.min(
                Math.max(Math.floor(surface.cycleAt(x + COLUMN)), from + 1),
                trace.cycles,
            );
            const filled = height * shareOf(from, to);
            surface.context.fillRect(x, top + height - filled, Math.min(COLUMN, end - x), filled);
        }
    }

    placeFrame() {
        const { view, chosen } = this.state;
        const left = this.surface.x(view.from);
        this.frame.hidden = !chosen.zoom;
        this.frame.style.left = `${left}px`;
        this.frame.style.width = `${this.surface.x(view.to) - left}px`;
    }
}
