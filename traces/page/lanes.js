// What goes under a grid: a lane for each group or stage, or the lifetimes of scratch words.
import { bisect } from './columns.js';
import { Raster } from './raster.js';
import { ScratchHistory } from './scratch.js';
import { GUTTER, MARGIN } from './surface.js';
import { addressText, formatCount } from './text.js';
/** @import { State } from './state.js' */
/** @import { Surface } from './surface.js' */

const LABEL_HEIGHT = 12;

/** A band of `count` items, one to a row, or several where they outnumber the pixels. */
class Lanes {
    /**
     * @param {State} state
     * @param {number} kernel
     * @param {Surface} surface
     * @param {number} top
     * @param {number} room
     * @param {number} count
     */
    constructor(state, kernel, surface, top, room, count) {
        this.state = state;
        this.kernel = kernel;
        this.surface = surface;
        this.trace = state.traces[kernel];
        this.count = count;
        this.rows = Math.max(Math.min(count, Math.floor(room)), 1);
        this.top = top;
        this.height = Math.min(room, this.rows * 24);
        this.strip = { firstRow: 0, rows: this.rows, top, height: this.height };
    }

    /** @param {number} y */
    rowAt(y) {
        return Math.floor(((y - this.top) / this.height) * this.rows);
    }

    /**
     * The first item of a row.
     * @param {number} row
     */
    itemIn(row) {
        return Math.ceil((row * this.count) / this.rows);
    }

    /**
     * Labels as many items as there is room for.
     * @param {(item: number) => string} nameOf
     */
    drawNames(nameOf) {
        const { surface, count, height } = this;
        const crowding = (LABEL_HEIGHT * count) / height;
        const stride = crowding > 1 ? 2 ** Math.ceil(Math.log2(1.5 * crowding)) : 1;
        for (let item = 0; item < count; item += stride) {
            const y = this.top + Math.max(((item + 0.5) / count) * height, 5);
            if (y + 4 < this.top + height)
                surface.label(nameOf(item), MARGIN, y, { room: GUTTER - MARGIN - 6 });
        }
    }
}

export class OriginLanes extends Lanes {
    /**
     * @param {State} state
     * @param {number} kernel
     * @param {Surface} surface
     * @param {number} top
     * @param {number} room
     * @param {'group' | 'purpose'} field
     */
    constructor(state, kernel, surface, top, room, field) {
        const trace = state.traces[kernel];
        const names =
            field === 'group'
                ? Array.from({ length: trace.groups }, (_, i) => `group ${i}`)
                : trace.kernel.purposes;
        super(state, kernel, surface, top, room, names.length);
        this.names = names;
        this.rowOf = trace[field].map((key) =>
            key ? Math.floor(((key - 1) * this.rows) / this.count) : -1,
        );
    }

    /**
     * @param {number} cycle
     * @param {number} y
     */
    pick(cycle, y) {
        const row = this.rowAt(y);
        const event = this.trace.eventsAt(cycle).find((e) => this.rowOf[e] === row) ?? -1;
        return { event, note: event < 0 ? (this.names[this.itemIn(row)] ?? '') : '' };
    }

    draw() {
        if (!this.count) return;
        const raster = new Raster(this.state, this.kernel, this.surface, this.rows);
        raster.plotEvents(this.rowOf);
        raster.draw([this.strip]);
        this.drawNames((item) => this.names[item]);
    }
}

/**
 * Each value from its write to its last read, in its writer's colour, under a curve of live words.
 */
export class ScratchLanes extends Lanes {
    /**
     * @param {State} state
     * @param {number} kernel
     * @param {Surface} surface
     * @param {number} top
     * @param {number} room
     */
    constructor(state, kernel, surface, top, room) {
        const history = ScratchHistory.of(state.traces[kernel]);
        super(state, kernel, surface, top, room, history.extent);
        this.history = history;
    }

    /**
     * @param {number} cycle
     * @param {number} y
     */
    pick(cycle, y) {
        const address = this.itemIn(this.rowAt(y));
        const { writer, live } = this.history.word(address, cycle);
        const words = formatCount(this.trace.live()[cycle] ?? 0);
        return {
            event: live ? writer : -1,
            note: `${addressText(this.trace, address)} · ${words} words live`,
        };
    }

    draw() {
        if (!this.count) return;
        const raster = new Raster(this.state, this.kernel, this.surface, this.rows);
        for (let row = 0; row < this.rows; row++) this.plotLifetimes(raster, row);
        raster.draw([this.strip]);
        this.drawNames((address) => addressText(this.trace, address));
        this.surface.inPlot(() => this.drawLiveWords());
    }

    /**
     * @private
     * @param {Raster} raster
     * @param {number} row
     */
    plotLifetimes(raster, row) {
        const { history, trace, surface } = this;
        const { start, items } = history.byAddress;
        const address = this.itemIn(row);
        const { from, to } = surface.span;
        const scale = raster.columns / (to - from);
        const end = start[address + 1];
        const born = (/** @type {number} */ at) => trace.cycle[history.writer[items[at]]] + 1;
        let at = Math.max(bisect(start[address], end, (i) => born(i) > from) - 1, start[address]);
        const offset = row * raster.columns;
        const firstLife = ((history.initial.get(address)?.lastRead ?? -1) + 1 - from) * scale;
        if (firstLife > 0)
            raster.pixels.fill(
                raster.plain,
                offset,
                offset + Math.min(Math.ceil(firstLife), raster.columns),
            );
        for (let painted = 0; at < end && born(at) < to; at++) {
            const left = Math.max(Math.floor((born(at) - from) * scale), painted);
            const right = Math.min(
                Math.ceil((history.lastRead(items[at]) + 1 - from) * scale),
                raster.columns,
            );
            if (right <= left || history.lastRead(items[at]) < born(at)) continue;
            raster.pixels.fill(
                raster.pixelOf(history.writer[items[at]]),
                offset + left,
                offset + right,
            );
            painted = right;
        }
    }

    /** @private */
    drawLiveWords() {
        const { surface, trace } = this;
        const { context } = surface;
        const { from, to } = surface.visible(trace.kernel.shown);
        const live = trace.live();
        const step = Math.ceil(4 / surface.cycleWidth);
        context.beginPath();
        for (let cycle = from; cycle < to; cycle += step) {
            context.lineTo(
                surface.x(cycle + 0.5),
                this.top + this.height * (1 - live[cycle] / this.count),
            );
        }
        Object.assign(context, { strokeStyle: surface.theme.ink, lineWidth: 1.5 });
        context.stroke();
    }
}
