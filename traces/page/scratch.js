// What each scratch word held and when. A "write" is a position in the columns `values` and
// `lives`.
import { bisect, bucketsOf } from './trace.js';
/** @import { Trace } from './trace.js' */

/** @type {WeakMap<Trace, ScratchHistory>} */
const histories = new WeakMap();

export class ScratchHistory {
    /** @param {Trace} trace */
    static of(trace) {
        const history = histories.get(trace) ?? new ScratchHistory(trace);
        histories.set(trace, history);
        return history;
    }

    /** @param {Trace} trace */
    constructor(trace) {
        const { events, extent } = trace.kernel;
        const first = trace.firstWrite();
        const address = new Int32Array(events.values.length);
        this.trace = trace;
        this.writer = new Int32Array(address.length);
        this.extent = extent;
        this.initial = new Map(trace.kernel.initial);
        for (let event = 0; event < trace.count; event++) {
            const { stores } = trace.operation(event);
            for (let write = first[event]; write < first[event + 1]; write++) {
                this.writer[write] = event;
                // Writes to memory go to a spare bucket past the end.
                address[write] = stores ? extent : trace.target[event] + write - first[event];
            }
        }
        this.byAddress = bucketsOf(address, extent + 1);
    }

    /**
     * The write that a slot in `cycle` would read from `address`, or -1 if the word is untouched.
     * @param {number} address
     * @param {number} cycle
     */
    writeBefore(address, cycle) {
        if (!(address >= 0 && address < this.extent)) return -1;
        const { start, items } = this.byAddress;
        /** @param {number} at */
        const isLater = (at) => this.trace.cycle[this.writer[items[at]]] >= cycle;
        const after = bisect(start[address], start[address + 1], isLater);
        return after > start[address] ? items[after - 1] : -1;
    }

    /**
     * A word at the start of a cycle: its value, the event that wrote it or -1, and whether
     * anything has yet to read it.
     * @param {number} address
     * @param {number} cycle
     */
    word(address, cycle) {
        const write = this.writeBefore(address, cycle);
        if (write < 0) return { value: this.initial.get(address) ?? 0, writer: -1, live: false };
        const value = this.trace.kernel.events.values[write];
        return { value, writer: this.writer[write], live: this.lastRead(write) >= cycle };
    }

    /** @param {number} address */
    isEverSet(address) {
        const { start } = this.byAddress;
        return start[address] < start[address + 1] || this.initial.has(address);
    }

    /** @param {number} write */
    lastRead(write) {
        return this.trace.cycle[this.writer[write]] + this.trace.kernel.events.lives[write];
    }
}
