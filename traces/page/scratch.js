// What each scratch word held and when. A "write" is a position in the columns `values` and
// `lives`.
import { bisect, bucketsOf } from './columns.js';
/** @import { Trace } from './trace.js' */

/**
 * @typedef {object} Word
 * @property {number | null} value Null if it dates from before a page that starts late.
 * @property {number} writer An event, or -1.
 * @property {boolean} live Whether anything has yet to read it.
 */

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
        const { extent } = trace.kernel;
        const { values, lives, initial } = trace.details();
        const first = trace.firstWrite();
        const address = new Int32Array(values.length);
        this.trace = trace;
        this.lives = lives;
        this.writer = new Int32Array(address.length);
        this.extent = extent;
        this.initial = new Map(initial.map(([at, value, lastRead]) => [at, { value, lastRead }]));
        for (let event = 0; event < trace.count; event++) {
            const { stores } = trace.operation(event);
            const target = trace.operandAddress(event, 0);
            for (let write = first[event]; write < first[event + 1]; write++) {
                this.writer[write] = event;
                // Writes to memory go to a spare bucket past the end.
                address[write] = stores ? extent : target + write - first[event];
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
     * A word at the start of a cycle.
     * @type {(address: number, cycle: number) => Word}
     */
    word(address, cycle) {
        const write = this.writeBefore(address, cycle);
        if (write >= 0) {
            const value = this.trace.details().values[write];
            return { value, writer: this.writer[write], live: this.lastRead(write) >= cycle };
        }
        const first = this.initial.get(address);
        if (first) return { value: first.value, writer: -1, live: first.lastRead >= cycle };
        return { value: this.trace.kernel.firstCycle ? null : 0, writer: -1, live: false };
    }

    /** @param {number} address */
    isEverUsed(address) {
        const { start } = this.byAddress;
        const isWritten = address < this.extent && start[address] < start[address + 1];
        return isWritten || this.initial.has(address);
    }

    /** @param {number} write */
    lastRead(write) {
        return this.trace.cycle[this.writer[write]] + this.lives[write];
    }
}
