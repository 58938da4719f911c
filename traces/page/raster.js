// Paints slots into an image of one pixel per row and screen column, then stretches its rows. The
// cost of a frame therefore depends on the size of the window, and hardly on the zoom.
import { GUTTER } from './surface.js';
/** @import { State } from './state.js' */
/** @import { Surface } from './surface.js' */

/** A column that covers more events than this is coloured from the first of them. */
const EVENTS_PER_COLUMN = 192;
/** Keeps a nearly idle row from vanishing. */
const FAINTEST_ALPHA = 48;

/** Holds an image on its way to a surface. */
const stage = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })
);

export class Raster {
    /**
     * @param {State} state
     * @param {number} kernel
     * @param {Surface} surface
     * @param {number} rows
     */
    constructor(state, kernel, surface, rows) {
        const { colouring, keys } = state.paint;
        this.surface = surface;
        this.trace = state.traces[kernel];
        this.keys = keys[kernel];
        const { marks, rest } = state.emphasis(kernel);
        this.marks = marks;
        this.rest = rest;
        this.palette = Uint32Array.from(
            colouring.keys,
            ({ rgb: [r, g, b] }) => r | (g << 8) | (b << 16),
        );
        /** For what no slot made. */
        this.plain = this.palette[0] | ((255 * rest) << 24);
        this.rows = rows;
        this.columns = Math.ceil(surface.plotWidth);
        this.image = new ImageData(this.columns, rows);
        this.pixels = new Uint32Array(this.image.data.buffer);
    }

    /**
     * An event's colour at full strength, or faded if others are marked.
     * @param {number} event
     */
    pixelOf(event) {
        return (
            this.palette[this.keys[event]] |
            ((this.marks?.[event] === 0 ? 255 * this.rest : 255) << 24)
        );
    }

    /**
     * Gives each pixel the commonest colour of its events, as strong as the row is busy.
     * @param {Int32Array} rowOf Each event's row; those outside the image are left out.
     */
    plotEvents(rowOf) {
        const { trace, keys, marks, rows, columns, pixels, palette } = this;
        const { from, to } = this.surface.span;
        const step = (to - from) / columns;
        const [count, leader, lead] = [0, 0, 0].map(() => new Int32Array(rows));
        for (let column = 0; column < columns; column++) {
            const first = Math.floor(from + (column + (step < 1 ? 0.5 : 0)) * step);
            if (first >= trace.cycles) break;
            const next = step < 1 ? 0 : Math.floor(from + (column + 1) * step);
            let last = Math.min(Math.max(first + 1, next), trace.cycles);
            const begin = trace.firstEvent[first];
            const all = trace.firstEvent[last];
            if (all - begin > EVENTS_PER_COLUMN) last = trace.cycle[begin + EVENTS_PER_COLUMN] + 1;
            count.fill(0);
            lead.fill(0);
            // Boyer and Moore's vote finds a majority in one pass.
            for (let event = begin, end = trace.firstEvent[last]; event < end; event++) {
                const row = rowOf[event];
                if (row < 0 || row >= rows) continue;
                count[row]++;
                if (lead[row] === 0) leader[row] = keys[event];
                lead[row] += leader[row] === keys[event] ? 1 : -1;
            }
            for (let row = 0; row < rows; row++) {
                if (!count[row]) continue;
                const busy = Math.min(count[row] / (last - first), 1);
                const alpha = this.rest * (FAINTEST_ALPHA + (255 - FAINTEST_ALPHA) * busy);
                pixels[row * columns + column] = palette[leader[row]] | (alpha << 24);
            }
            if (marks) this.plotMarked(marks.subarray(0, all), begin, rowOf, column);
        }
    }

    /**
     * One marked event is enough to light its pixel, however many share it.
     * @private
     * @param {Uint8Array} marks
     * @param {number} begin
     * @param {Int32Array} rowOf
     * @param {number} column
     */
    plotMarked(marks, begin, rowOf, column) {
        let event = marks.indexOf(1, begin);
        for (let left = EVENTS_PER_COLUMN; event >= 0 && left > 0; left--) {
            const row = rowOf[event];
            if (row >= 0 && row < this.rows)
                this.pixels[row * this.columns + column] = this.pixelOf(event);
            event = marks.indexOf(1, event + 1);
        }
    }

    /**
     * Stretches runs of the image's rows over the plot, on the background of idle slots.
     * @param {{firstRow: number, rows: number, top: number, height: number}[]} strips
     */
    draw(strips) {
        const { surface, columns } = this;
        if (stage.canvas.width < columns) stage.canvas.width = columns;
        if (stage.canvas.height < this.rows) stage.canvas.height = this.rows;
        stage.putImageData(this.image, 0, 0);
        const width = Math.min(surface.x(this.trace.cycles) - GUTTER, columns);
        for (const { firstRow, rows, top, height } of strips) {
            if (width > 0) surface.box(surface.theme.well, GUTTER, top, width, height);
            surface.context.drawImage(
                stage.canvas,
                0,
                firstRow,
                columns,
                rows,
                GUTTER,
                top,
                columns,
                height,
            );
        }
    }
}
