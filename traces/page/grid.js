// The slot grid: a row per slot of each engine, a column per cycle.
import { drawCriticalPath, drawLinks, raiseCell } from './arrows.js';
import { inkOn } from './colours.js';
import { Raster } from './raster.js';
import { GUTTER, MARGIN, MONO } from './surface.js';
import { SHORT_NAMES, formatPercent, slotText } from './text.js';
/** @import { State } from './state.js' */
/** @import { Surface } from './surface.js' */

const ENGINE_GAP = 4;
const NAME_HEIGHT = 11;
/** Heights of a row in pixels: the least that holds text, enough for it, and the most. */
export const [LOWEST_TEXT_ROW, TEXT_ROW, HIGHEST_ROW] = [9, 10, 26];
/**
 * Widths in pixels: of a character, and of the narrowest cells with borders, operation and
 * operands.
 */
const CHARACTER = 6.1;
export const [BORDERED, LABELLED, SPELLED_OUT] = [6, 22, 96];

/**
 * @param {import('./trace.js').Trace} trace
 * @param {number} rowHeight
 */
export function gridHeight({ kernel: { engines } }, rowHeight) {
    const rows = engines.reduce((sum, engine) => sum + engine.slots, 0);
    return rows * rowHeight + ENGINE_GAP * (engines.length - 1);
}

export class Grid {
    /**
     * @param {State} state
     * @param {number} kernel
     * @param {Surface} surface
     * @param {number} top
     * @param {number} room
     */
    constructor(state, kernel, surface, top, room) {
        this.state = state;
        this.kernel = kernel;
        this.surface = surface;
        this.trace = state.traces[kernel];
        const { engines } = this.trace.kernel;
        this.rows = engines.reduce((sum, { slots }) => sum + slots, 0);
        const fit = Math.min((room - ENGINE_GAP * (engines.length - 1)) / this.rows, HIGHEST_ROW);
        this.rowHeight = fit > 3 ? Math.floor(fit) : Math.max(fit, 0.01);
        let firstRow = 0;
        this.strips = engines.map(({ slots: rows }, engine) => {
            const y = top + firstRow * this.rowHeight + engine * ENGINE_GAP;
            firstRow += rows;
            return { firstRow: firstRow - rows, rows, top: y, height: rows * this.rowHeight };
        });
        this.top = top;
        this.height = gridHeight(this.trace, this.rowHeight);
        this.stacked = state.paint.rows[kernel];
        this.rowOf = this.stacked.map(
            (row, event) => row + this.strips[this.trace.engine[event]].firstRow,
        );
    }

    /**
     * The middle of an event's cell.
     * @param {number} event
     */
    centre(event) {
        const y =
            this.strips[this.trace.engine[event]].top +
            (this.stacked[event] + 0.5) * this.rowHeight;
        return { x: this.surface.x(this.trace.cycle[event] + 0.5), y };
    }

    /**
     * @param {number} cycle
     * @param {number} y
     */
    pick(cycle, y) {
        const isHit = (/** @type {number} */ event) =>
            Math.abs(this.centre(event).y - y) <= this.rowHeight / 2;
        return { event: this.trace.eventsAt(cycle).find(isHit) ?? -1, note: '' };
    }

    draw() {
        const { surface, state } = this;
        const raster = new Raster(state, this.kernel, surface, this.rows);
        raster.plotEvents(this.rowOf);
        raster.draw(this.strips);
        this.drawEngineNames();
        surface.inPlot(() => {
            this.drawStalls();
            this.drawBorders();
            const { critical, kernel, event } = state.chosen;
            if (critical) drawCriticalPath(this);
            if (this.trace.faulted >= 0) raiseCell(this, this.trace.faulted, surface.theme.bad);
            if (kernel === this.kernel && event >= 0) drawLinks(this, event);
            if (surface.cycleWidth >= LABELLED && this.rowHeight >= LOWEST_TEXT_ROW)
                this.drawSlotTexts();
        });
    }

    /** @private */
    drawEngineNames() {
        const { surface, trace } = this;
        const { from, to } = surface.visible(trace.cycles);
        let y = -Infinity;
        trace.kernel.engines.forEach(({ name, slots }, engine) => {
            if (!slots) return;
            y = Math.max(this.strips[engine].top + this.strips[engine].height / 2, y + NAME_HEIGHT);
            surface.label(`${name} ×${slots}`, MARGIN, y, { colour: surface.theme.ink });
            surface.label(formatPercent(trace.utilisation(engine, from, to)), GUTTER - 8, y, {
                align: 'right',
            });
        });
    }

    /** @private */
    drawStalls() {
        const { surface, trace } = this;
        if (!trace.stalls.length) return;
        const { from, to } = surface.visible(trace.cycles);
        const step = Math.ceil(1 / surface.cycleWidth);
        for (let cycle = from; cycle < to; cycle += step) {
            surface.context.globalAlpha = (0.4 * trace.stallsIn(cycle, cycle + step)) / step;
            surface.box(
                surface.theme.bad,
                surface.x(cycle),
                this.top,
                step * surface.cycleWidth,
                this.height,
            );
        }
        surface.context.globalAlpha = 1;
    }

    /** @private */
    drawBorders() {
        const { surface, rowHeight } = this;
        if (surface.cycleWidth < BORDERED) return;
        const { from, to } = surface.visible(this.trace.cycles);
        for (let cycle = from; cycle <= to; cycle++) {
            surface.box(
                surface.theme.paper,
                Math.round(surface.x(cycle)) - 1,
                this.top,
                1,
                this.height,
            );
        }
        if (rowHeight < BORDERED) return;
        for (const { top, rows } of this.strips) {
            for (let row = 1; row < rows; row++) {
                surface.box(
                    surface.theme.paper,
                    GUTTER,
                    top + row * rowHeight - 1,
                    surface.plotWidth,
                    1,
                );
            }
        }
    }

    /** @private */
    drawSlotTexts() {
        const { surface, trace, state } = this;
        const { context, cycleWidth } = surface;
        const { from, to } = surface.visible(trace.cycles);
        const room = Math.floor((cycleWidth - 3) / CHARACTER);
        const inks = state.paint.colouring.keys.map(({ rgb }) => inkOn(rgb));
        const keys = state.paint.keys[this.kernel];
        const { marks, rest } = state.emphasis(this.kernel);
        const fadedInk = rest < 0.25 ? surface.theme.muted : surface.theme.ink;
        Object.assign(context, { font: MONO, textAlign: 'center' });
        for (let event = trace.firstEvent[from], ink = ''; event < trace.firstEvent[to]; event++) {
            const { name } = trace.operation(event);
            let text =
                cycleWidth >= SPELLED_OUT ? slotText(trace, event, state.chosen.decimal) : name;
            if (text.length > room) text = text.replace(name, SHORT_NAMES[name] ?? name);
            if (text.length > room) text = `${text.slice(0, room - 1)}…`;
            const wanted = marks?.[event] === 0 ? fadedInk : inks[keys[event]];
            if (ink !== wanted) context.fillStyle = ink = wanted;
            const { x, y } = this.centre(event);
            context.fillText(text, Math.round(x), Math.round(y));
        }
    }
}
