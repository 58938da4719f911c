// Why an engine's slots were idle.
import { accumulate } from './columns.js';
/** @import { Trace } from './trace.js' */

/**
 * @typedef {object} SlotUse Every slot is counted in exactly one of these.
 * @property {number} used
 * @property {number} ready Idle although a later slot of the engine already had its inputs.
 * @property {number} waiting Idle while the engine's other work lacked inputs.
 * @property {number} finished Idle with no other work left for the engine.
 * @property {number} stalled Idle because the code had yet to be fetched.
 */

/**
 * For each cycle in [from, to), how many later slots of the engine had their inputs.
 * @type {(trace: Trace, engine: number, from: number, to: number) => Int32Array}
 */
function readyCounts(trace, engine, from, to) {
    const counts = new Int32Array(to - from + 1);
    const wait = trace.wait();
    for (let event = trace.firstEvent[from]; event < trace.count; event++) {
        const ready = trace.cycle[event] - wait[event];
        if (trace.engine[event] !== engine || ready >= to) continue;
        counts[Math.max(ready, from) - from]++;
        counts[Math.min(trace.cycle[event], to) - from]--;
    }
    return accumulate(counts);
}

/** @type {(trace: Trace, engine: number, from: number, to: number) => SlotUse} */
export function slotUse(trace, engine, from, to) {
    const { slots, goesOn } = trace.kernel.engines[engine];
    const before = trace.usedBefore[engine];
    const readyIn = readyCounts(trace, engine, from, to);
    const use = { used: before[to] - before[from], ready: 0, waiting: 0, finished: 0, stalled: 0 };
    for (let cycle = from, stall = trace.stallsIn(0, from); cycle < to; cycle++) {
        if (trace.stalls[stall] === cycle) {
            stall++;
            use.stalled += slots;
            continue;
        }
        const idle = slots - (before[cycle + 1] - before[cycle]);
        const ready = Math.min(readyIn[cycle - from], idle);
        const isWorkLeft = goesOn || before[trace.cycles] - before[cycle + 1] > ready;
        use.ready += ready;
        use[isWorkLeft ? 'waiting' : 'finished'] += idle - ready;
    }
    return use;
}
