// One kernel's run, decoded from the columns that traces/page_data.c writes. An "event" is one
// executed slot, numbered in cycle order. Whatever the first paint does not need is built on
// demand.

/**
 * @typedef {object} Operation
 * @property {string} name
 * @property {number} engine
 * @property {{role: 'in' | 'out' | 'number', width: number}[]} operands
 * @property {boolean} shifted Whether the last operand is added to the addresses before it.
 * @property {number} writes Words written, to scratch or to memory.
 * @property {boolean} stores
 *
 * @typedef {object} Columns One entry per event unless noted, less any zeros at the end.
 * @property {number} count
 * @property {number[]} cycle Differences from the previous event.
 * @property {number[]} pc Differences from the previous event.
 * @property {number[]} op
 * @property {number[]} group Plus one, so that 0 is none.
 * @property {number[]} round As `group`.
 * @property {number[]} purpose As `group`.
 * @property {number[]} line 0 is none.
 * @property {number[]} wait Cycles since its inputs were ready.
 * @property {number[]} target The first address written.
 * @property {number[]} operands One entry per operand.
 * @property {number[]} values One entry per word written.
 * @property {number[]} lives Per word written: cycles until its last read, or 0 if there is none.
 * @property {number[]} links Per event: a count, then how many events back each producer is.
 *
 * @typedef {{name: string, cycles: number}} Figure
 *
 * @typedef {object} Kernel
 * @property {string} name
 * @property {string} workload
 * @property {string} contract
 * @property {'correct' | 'wrong' | 'fault' | 'unchecked'} verdict
 * @property {string} report
 * @property {{cycle: number, event: number}} [trouble] The event may be -1.
 * @property {number} cycles Of the whole run.
 * @property {number} firstCycle Of the run; every other cycle counts from here.
 * @property {number} shown Cycles that the columns cover.
 * @property {number} analysed Cycles that the bounds, advice and stages cover.
 * @property {string} bottleneck
 * @property {Figure[]} advice
 * @property {Figure[]} bounds
 * @property {string} binding The name of the bound that binds.
 * @property {Figure[]} stages
 * @property {{name: string, slots: number}[]} engines
 * @property {Operation[]} ops
 * @property {{name: string, address: number, length: number}[]} names
 * @property {string[]} purposes
 * @property {boolean} inferred Whether groups and rounds were worked out from the values.
 * @property {string} source
 * @property {number} scratchWords
 * @property {number} extent One past the highest scratch address in use.
 * @property {[number, number][]} initial Addresses and words that were set before the first cycle.
 * @property {number} peakLive
 * @property {number[]} live Live words per cycle, as differences.
 * @property {number[]} stalls The cycles spent waiting for fetch, as differences.
 * @property {number[]} critical The events of the critical path, as differences.
 * @property {Columns} events
 */

/**
 * @template T
 * @param {() => T} build
 * @returns {() => T}
 */
export function once(build) {
    /** @type {T | undefined} */
    let value;
    return () => (value ??= build());
}

/**
 * Replaces each number with the sum up to and including it.
 * @param {Int32Array} numbers
 */
export function accumulate(numbers) {
    for (let i = 1; i < numbers.length; i++) numbers[i] += numbers[i - 1];
    return numbers;
}

/** @param {ArrayLike<number>} numbers */
function largest(numbers) {
    let most = 0;
    for (let i = 0; i < numbers.length; i++) if (numbers[i] > most) most = numbers[i];
    return most;
}

/**
 * Sorts the positions of `keys` by key, stably and in linear time. Those with key k are
 * `items[start[k]]` up to `items[start[k + 1]]`.
 * @param {ArrayLike<number>} keys
 * @param {number} keyCount
 */
export function bucketsOf(keys, keyCount) {
    const start = new Int32Array(keyCount + 1);
    for (let i = 0; i < keys.length; i++) start[keys[i] + 1]++;
    const next = accumulate(start).slice();
    const items = new Int32Array(keys.length);
    for (let i = 0; i < keys.length; i++) items[next[keys[i]]++] = i;
    return { start, items };
}

/**
 * The first position in [low, high) that passes `test`, which must fail and then pass, or `high`.
 * @param {number} low
 * @param {number} high
 * @param {(position: number) => boolean} test
 */
export function bisect(low, high, test) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (test(middle)) high = middle;
        else low = middle + 1;
    }
    return low;
}

export class Trace {
    /** @param {Kernel} kernel */
    constructor(kernel) {
        const { events } = kernel;
        const { count } = events;
        /** @param {number[]} column */
        const padded = (column) => {
            const entries = new Int32Array(count);
            entries.set(column);
            return entries;
        };
        this.kernel = kernel;
        this.count = count;
        this.cycles = kernel.shown;
        this.cycle = accumulate(padded(events.cycle));
        this.pc = accumulate(padded(events.pc));
        this.op = padded(events.op);
        this.group = padded(events.group);
        this.round = padded(events.round);
        this.purpose = padded(events.purpose);
        this.line = padded(events.line);
        this.wait = padded(events.wait);
        this.target = padded(events.target);
        this.groups = largest(events.group);
        this.rounds = largest(events.round);
        this.critical = accumulate(new Int32Array(kernel.critical));
        this.live = accumulate(new Int32Array(kernel.live));
        this.stalls = accumulate(new Int32Array(kernel.stalls));

        this.engine = new Uint8Array(count);
        /** The events of cycle c are `firstEvent[c]` up to `firstEvent[c + 1]`. */
        this.firstEvent = new Int32Array(this.cycles + 1);
        /** Per engine, the slots used before each cycle. */
        this.usedBefore = kernel.engines.map(() => new Int32Array(this.cycles + 1));
        this.countEvents();

        this.firstOperand = once(() => this.offsets((op) => op.operands.length));
        this.firstWrite = once(() => this.offsets((op) => op.writes));
        this.links = once(() => this.decodeLinks());
    }

    /** @private */
    countEvents() {
        const { cycle, op, engine, firstEvent, usedBefore } = this;
        const engineOf = this.kernel.ops.map((operation) => operation.engine);
        for (let event = 0; event < op.length; event++) {
            engine[event] = engineOf[op[event]];
            firstEvent[cycle[event] + 1]++;
            usedBefore[engine[event]][cycle[event] + 1]++;
        }
        [firstEvent, ...usedBefore].forEach(accumulate);
    }

    /**
     * @private
     * @param {(op: Operation) => number} sizeOf
     */
    offsets(sizeOf) {
        const sizes = this.kernel.ops.map(sizeOf);
        const first = new Int32Array(this.count + 1);
        for (let event = 0; event < this.count; event++) first[event + 1] = sizes[this.op[event]];
        return accumulate(first);
    }

    /** @private */
    decodeLinks() {
        const { links } = this.kernel.events;
        const from = new Int32Array(links.length - this.count);
        const to = new Int32Array(from.length);
        for (let event = 0, at = 0, link = 0; event < this.count; event++) {
            for (let left = links[at++]; left > 0; left--, link++) {
                from[link] = event - links[at++];
                to[link] = event;
            }
        }
        return { from, to, into: bucketsOf(to, this.count), outOf: bucketsOf(from, this.count) };
    }

    /**
     * The events whose results it reads, latest first.
     * @param {number} event
     */
    producers(event) {
        const { from, into } = this.links();
        return [...from.subarray(into.start[event], into.start[event + 1])].sort((a, b) => b - a);
    }

    /**
     * The events that read its result, earliest first.
     * @param {number} event
     */
    consumers(event) {
        const { to, outOf } = this.links();
        const links = outOf.items.subarray(outOf.start[event], outOf.start[event + 1]);
        return Array.from(links, (link) => to[link]);
    }

    /** @param {number} event */
    operation(event) {
        return this.kernel.ops[this.op[event]];
    }

    /** @param {number} event */
    operands(event) {
        const first = this.firstOperand();
        return this.kernel.events.operands.slice(first[event], first[event + 1]);
    }

    /** @param {number} event */
    written(event) {
        const first = this.firstWrite();
        return this.kernel.events.values.slice(first[event], first[event + 1]);
    }

    /**
     * The events of one cycle, or none if it is outside the run.
     * @param {number} cycle
     */
    eventsAt(cycle) {
        if (!(cycle >= 0 && cycle < this.cycles)) return [];
        const first = this.firstEvent[cycle];
        return Array.from({ length: this.firstEvent[cycle + 1] - first }, (_, i) => first + i);
    }

    /**
     * As in the program: "valu-2" is the third slot of its bundle's valu.
     * @param {number} event
     */
    slotName(event) {
        const engine = this.engine[event];
        const peers = this.eventsAt(this.cycle[event]).filter((e) => this.engine[e] === engine);
        return `${this.kernel.engines[engine].name}-${peers.indexOf(event)}`;
    }

    /**
     * The event of that cycle and slot name, or -1.
     * @param {number} cycle
     * @param {string} name
     */
    eventAt(cycle, name) {
        return this.eventsAt(cycle).find((event) => this.slotName(event) === name) ?? -1;
    }

    /**
     * The share of an engine's slots used in [from, to).
     * @param {number} engine
     * @param {number} from
     * @param {number} to
     */
    utilisation(engine, from, to) {
        const used = this.usedBefore[engine];
        const slots = (to - from) * this.kernel.engines[engine].slots;
        return slots > 0 ? (used[to] - used[from]) / slots : 0;
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    stallsIn(from, to) {
        /** @param {number} cycle */
        const before = (cycle) => bisect(0, this.stalls.length, (i) => this.stalls[i] >= cycle);
        return before(to) - before(from);
    }

    /**
     * An engine's slots in [from, to): used; idle although a later slot of that engine already had
     * its inputs; and idle with nothing ready.
     * @param {number} engine
     * @param {number} from
     * @param {number} to
     */
    idleness(engine, from, to) {
        const waiting = new Int32Array(to - from + 1);
        for (let event = this.firstEvent[from]; event < this.count; event++) {
            const ready = this.cycle[event] - this.wait[event];
            if (this.engine[event] !== engine || ready >= to) continue;
            waiting[Math.max(ready, from) - from]++;
            waiting[Math.min(this.cycle[event], to) - from]--;
        }
        accumulate(waiting);
        const { slots } = this.kernel.engines[engine];
        const before = this.usedBefore[engine];
        let fillable = 0;
        for (let cycle = from; cycle < to; cycle++) {
            fillable += Math.min(waiting[cycle - from], slots - before[cycle + 1] + before[cycle]);
        }
        const used = before[to] - before[from];
        return { used, fillable, starved: slots * (to - from) - used - fillable };
    }
}
