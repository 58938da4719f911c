// Mouse and touch.
import { clamp } from './columns.js';
import { byId, el, fill } from './dom.js';
import { cycleText, originText, placeText, slotText } from './text.js';
import { AXIS_HEIGHT } from './timeline.js';
/** @import { Overview } from './overview.js' */
/** @import { State } from './state.js' */
/** @import { Timeline } from './timeline.js' */

/** @typedef {{drag: (x: number, fall: number) => void, click: () => void}} Gesture */

/** A press that moves fewer pixels than this is a click. */
const DRAG_THRESHOLD = 4;

/**
 * Calls `begin` on a press, then its `drag` as the pointer moves, or its `click` if it never does.
 * @param {HTMLElement} element
 * @param {(press: PointerEvent) => Gesture} begin
 */
function onGesture(element, begin) {
    element.addEventListener('pointerdown', (press) => {
        if (press.button !== 0) return;
        const startX = press.offsetX;
        const { drag, click } = begin(press);
        let dragging = false;
        element.setPointerCapture(press.pointerId);
        element.onpointermove = ({ offsetX, clientY }) => {
            const fall = clientY - press.clientY;
            dragging ||= Math.hypot(offsetX - startX, fall) >= DRAG_THRESHOLD;
            if (dragging) drag(offsetX, fall);
        };
        element.onpointerup = element.onpointercancel = ({ type }) => {
            element.onpointermove = element.onpointerup = element.onpointercancel = null;
            if (!dragging && type === 'pointerup') click();
        };
    });
}

/**
 * @param {State} state
 * @param {import('./surface.js').Surface} surface
 */
function listenToWheel(state, surface) {
    /** @param {WheelEvent} wheel */
    const onWheel = (wheel) => {
        wheel.preventDefault();
        const unit = wheel.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
        if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) {
            return state.panBy((unit * (wheel.deltaX || wheel.deltaY)) / surface.plotWidth);
        }
        // A pinch on a touchpad arrives as a slow wheel with Ctrl held.
        const turn = clamp(unit * wheel.deltaY * (wheel.ctrlKey ? 0.01 : 0.003), -0.7, 0.7);
        state.zoomBy(
            Math.exp(-turn),
            clamp(surface.cycleAt(wheel.offsetX), state.view.from, state.view.to),
        );
    };
    surface.canvas.addEventListener('wheel', onWheel, { passive: false });
}

/**
 * @param {State} state
 * @param {Timeline} timeline
 */
function listenToHover(state, timeline) {
    const { canvas } = timeline.surface;
    const tip = byId('tip');
    canvas.addEventListener('pointermove', ({ offsetX, offsetY, clientX, clientY, buttons }) => {
        const found = buttons ? null : timeline.pick(offsetX, offsetY);
        canvas.style.cursor =
            offsetY < AXIS_HEIGHT ? 'col-resize' : found && found.event >= 0 ? 'pointer' : '';
        tip.hidden = !found;
        if (!found) return;
        const { event, cycle, note } = found;
        const trace = state.traces[found.kernel];
        const stalled = trace.stallsIn(cycle, cycle + 1) ? ' · fetch stall' : '';
        const lines =
            event < 0
                ? [`cycle ${cycleText(trace, cycle)}${stalled}`]
                : [placeText(trace, event), originText(trace, event)];
        fill(tip, [
            event >= 0 && el('code', slotText(trace, event, state.chosen.decimal)),
            ...[...lines, note].map((line) => el('div', line)),
        ]);
        tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
        tip.style.top = `${Math.min(clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
    });
    for (const type of ['pointerleave', 'wheel'])
        canvas.addEventListener(type, () => (tip.hidden = true), { passive: true });
}

/**
 * @param {State} state
 * @param {Timeline} timeline
 */
export function listenToTimeline(state, timeline) {
    const { surface } = timeline;
    listenToWheel(state, surface);
    listenToHover(state, timeline);
    onGesture(surface.canvas, ({ offsetX, offsetY, shiftKey }) => {
        const { from, to } = state.view;
        /** @param {number} x */
        const cycleAt = (x) => clamp(Math.floor(surface.cycleAt(x)), 0, state.cycles - 1);
        const start = cycleAt(offsetX);
        const found = timeline.pick(offsetX, offsetY);
        const kernel = found?.kernel ?? state.chosen.kernel;
        /** @param {number} x */
        const selectRange = (x) => {
            const range = {
                from: Math.min(start, cycleAt(x)),
                to: Math.max(start, cycleAt(x)) + 1,
            };
            state.set({ kernel, range, tab: 'range' });
        };
        const { scrollTop } = timeline.plot;
        /** @type {(x: number, fall: number) => void} */
        const pan = (x, fall) => {
            state.show(from - (x - offsetX) / surface.cycleWidth, to - from);
            timeline.plot.scrollTop = scrollTop - fall;
        };
        const click = () => {
            if (found && found.event >= 0) state.select(kernel, found.event);
            else state.set({ kernel, event: -1, cursor: start });
        };
        return { drag: shiftKey || offsetY < AXIS_HEIGHT ? selectRange : pan, click };
    });
    surface.canvas.addEventListener('dblclick', ({ offsetX }) =>
        state.zoomBy(4, surface.cycleAt(offsetX)),
    );
}

/**
 * Dragging moves the frame, or draws a new one if it starts outside.
 * @param {State} state
 * @param {Overview} overview
 */
export function listenToOverview(state, { surface }) {
    listenToWheel(state, surface);
    onGesture(surface.canvas, ({ offsetX }) => {
        const { from, to } = state.view;
        const start = clamp(surface.cycleAt(offsetX), 0, state.cycles);
        const slack = DRAG_THRESHOLD / surface.cycleWidth;
        const onFrame = state.chosen.zoom && start >= from - slack && start <= to + slack;
        /** @param {number} x */
        const drag = (x) => {
            const end = clamp(surface.cycleAt(x), 0, state.cycles);
            if (onFrame) state.show(from + end - start, to - from);
            else state.show(Math.min(start, end), Math.abs(end - start));
        };
        return { drag, click: () => state.show(start - (to - from) / 2, to - from) };
    });
}
