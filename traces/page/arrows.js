// What is drawn over a grid to show dependencies: the critical path, and the selected slot's links.
import { cssColour } from './colours.js';
import { bisect } from './columns.js';
/** @import { Grid } from './grid.js' */

const MOST_ARROWS = 64;
const NARROWEST_CELL = 5;
/** Steps of the critical path closer together than this would only blacken the grid. */
const PATH_SPACING = 3;

/** @param {Grid} grid */
export function drawCriticalPath(grid) {
    const { surface, trace } = grid;
    const { context, span } = surface;
    const path = trace.critical();
    /** @param {number} cycle */
    const stepAt = (cycle) => bisect(0, path.length, (i) => trace.cycle[path[i]] >= cycle);
    let lastX = -Infinity;
    context.beginPath();
    for (const event of path.subarray(Math.max(stepAt(span.from) - 1, 0), stepAt(span.to) + 1)) {
        const { x, y } = grid.centre(event);
        if (x - lastX >= PATH_SPACING) context.lineTo((lastX = x), y);
    }
    Object.assign(context, { strokeStyle: surface.theme.ink, lineWidth: 1 });
    context.stroke();
}

/**
 * Strokes the path over a halo, so that it shows on any colour.
 * @param {Grid} grid
 * @param {string} colour
 */
function strokeWithHalo({ surface: { context, theme } }, colour) {
    Object.assign(context, { strokeStyle: theme.paper, lineWidth: 4, lineJoin: 'round' });
    context.stroke();
    Object.assign(context, { strokeStyle: colour, lineWidth: 2 });
    context.stroke();
}

/**
 * @param {Grid} grid
 * @param {number} source
 * @param {number} target
 * @param {string} colour
 */
function drawArrow(grid, source, target, colour) {
    const { context, cycleWidth, width } = grid.surface;
    const [start, end] = [grid.centre(source), grid.centre(target)];
    // An end far off screen is brought near, where the curve is cheap to draw.
    const left = Math.max(start.x + cycleWidth / 2, -width);
    const right = Math.min(end.x - Math.max(cycleWidth, NARROWEST_CELL) / 2 - 3, 2 * width);
    const bend = Math.min(Math.max((right - left) / 2, 28), 80);
    context.beginPath();
    context.moveTo(left, start.y);
    context.bezierCurveTo(left + bend, start.y, right - bend, end.y, right, end.y);
    context.moveTo(right - 5, end.y - 4);
    context.lineTo(right, end.y);
    context.lineTo(right - 5, end.y + 4);
    strokeWithHalo(grid, colour);
}

/**
 * Paints a cell again, over any arrows, in a frame.
 * @param {Grid} grid
 * @param {number} event
 * @param {string} colour
 */
export function raiseCell(grid, event, colour) {
    const { surface, rowHeight, state } = grid;
    const { colouring, keys } = state.paint;
    const { x, y } = grid.centre(event);
    const width = Math.max(surface.cycleWidth, NARROWEST_CELL);
    surface.context.beginPath();
    surface.context.rect(x - width / 2 - 0.5, y - rowHeight / 2 - 0.5, width, rowHeight);
    strokeWithHalo(grid, colour);
    const inside = cssColour(colouring.keys[keys[grid.kernel][event]].rgb);
    surface.box(inside, x - width / 2 + 0.5, y - rowHeight / 2 + 0.5, width - 2, rowHeight - 2);
}

/**
 * As many of a slot's consumers as get arrows: of a long list, those from the view onwards.
 * @param {Grid} grid
 * @param {number} event
 */
function consumersInView({ state, surface, trace, kernel }, event) {
    const { consumers } = state.neighboursFor[kernel](event);
    const first = bisect(
        0,
        consumers.length,
        (i) => trace.cycle[consumers[i]] >= surface.span.from - 1,
    );
    const start = Math.max(Math.min(first, consumers.length - MOST_ARROWS), 0);
    return consumers.slice(start, start + MOST_ARROWS);
}

/**
 * @param {Grid} grid
 * @param {number} event
 */
export function drawLinks(grid, event) {
    const { theme } = grid.surface;
    const producers = grid.trace.producers(event).slice(0, MOST_ARROWS);
    const consumers = consumersInView(grid, event);
    for (const producer of producers) drawArrow(grid, producer, event, theme.producer);
    for (const consumer of consumers) drawArrow(grid, event, consumer, theme.consumer);
    for (const producer of producers) raiseCell(grid, producer, theme.producer);
    for (const consumer of consumers) raiseCell(grid, consumer, theme.consumer);
    raiseCell(grid, event, event === grid.trace.faulted ? theme.bad : theme.ink);
}
