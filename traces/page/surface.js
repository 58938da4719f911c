// A canvas that is drawn on in CSS pixels and in the style sheet's colours, with cycles along x.
/** @import { Span } from './state.js' */

/** The width of the labels to the left of every time axis. */
export const GUTTER = 112;
export const MARGIN = 12;
export const SANS = '11px system-ui, sans-serif';
export const MONO = '10px ui-monospace, Menlo, Consolas, monospace';

const THEME = /** @type {const} */ ([
    'ink',
    'muted',
    'rule',
    'paper',
    'well',
    'accent',
    'hot',
    'bad',
    'bar',
    'producer',
    'consumer',
]);

export class Surface {
    /** @param {HTMLElement} canvas */
    constructor(canvas) {
        this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
        this.context = /** @type {CanvasRenderingContext2D} */ (
            this.canvas.getContext('2d', { alpha: false })
        );
        this.width = this.height = 0;
        this.scale = 1;
        /** @type {Span} */
        this.span = { from: 0, to: 1 };
        this.theme = /** @type {Record<(typeof THEME)[number], string>} */ ({});
    }

    /** Follows the element's size and the page's theme. */
    measure() {
        const style = getComputedStyle(this.canvas);
        for (const name of THEME) this.theme[name] = style.getPropertyValue(`--${name}`);
        this.scale = devicePixelRatio;
        this.width = this.canvas.clientWidth;
        this.height = this.canvas.clientHeight;
        this.canvas.width = Math.round(this.width * this.scale);
        this.canvas.height = Math.round(this.height * this.scale);
        this.context.scale(this.scale, this.scale);
        this.context.imageSmoothingEnabled = false;
        this.context.textBaseline = 'middle';
    }

    /**
     * Starts a frame.
     * @param {Span} span
     */
    clear(span) {
        this.span = span;
        this.box(this.theme.paper, 0, 0, this.width + 1, this.height + 1);
    }

    get plotWidth() {
        return Math.max(this.width - GUTTER - MARGIN, 1);
    }

    get cycleWidth() {
        return this.plotWidth / (this.span.to - this.span.from);
    }

    /** @param {number} cycle */
    x(cycle) {
        return GUTTER + (cycle - this.span.from) * this.cycleWidth;
    }

    /**
     * With its fraction.
     * @param {number} x
     */
    cycleAt(x) {
        return this.span.from + (x - GUTTER) / this.cycleWidth;
    }

    /**
     * The whole cycles in view that come before `end`.
     * @param {number} end
     */
    visible(end) {
        return {
            from: Math.min(Math.floor(this.span.from), end),
            to: Math.min(Math.ceil(this.span.to), end),
        };
    }

    /** @type {(colour: string, x: number, y: number, width: number, height: number) => void} */
    box(colour, x, y, width, height) {
        this.context.fillStyle = colour;
        this.context.fillRect(x, y, width, height);
    }

    /**
     * Writes text, shortened to fit `room`.
     * @param {string} text
     * @param {number} x
     * @param {number} y
     * @param {{colour?: string, align?: CanvasTextAlign, font?: string, room?: number}} [style]
     */
    label(text, x, y, { colour = this.theme.muted, align = 'left', font = SANS, room } = {}) {
        Object.assign(this.context, { fillStyle: colour, textAlign: align, font });
        const excess = room ? this.context.measureText(text).width / room : 0;
        if (excess > 1) text = `${text.slice(0, Math.max(text.length / excess - 2, 1))}…`;
        this.context.fillText(text, x, y);
    }

    /**
     * Writes a kernel's name over its part of the plot.
     * @param {string} name
     * @param {number} y
     */
    title(name, y) {
        const style = { colour: this.theme.ink, font: `600 ${SANS}`, room: this.plotWidth };
        this.label(name, GUTTER, y, style);
    }

    /**
     * Runs `draw` with the gutter and the margin masked.
     * @param {() => void} draw
     */
    inPlot(draw) {
        this.context.save();
        this.context.beginPath();
        this.context.rect(GUTTER, 0, this.plotWidth, this.height);
        this.context.clip();
        draw();
        this.context.restore();
    }
}
