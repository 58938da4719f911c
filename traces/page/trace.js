// One kernel's run, decoded from its columns. What the first paint does not need is built later.
import { accumulate, bisect, bucketsOf, largest, once, padded } from './columns.js';
/** @import { Details, Kernel, Operation } from './kernel.js' */

export class Trace {
    /** @param {{kernel: Kernel, readDetails: () => Details}} data */
    constructor({ kernel, readDetails }) {
        const { events } = kernel;
        const { count } = events;
        this.kernel = kernel;
        this.count = count;
        /** The event that faulted, or -1. It has a cycle of its own, after those that ran. */
        this.faulted = kernel.fault ? count - 1 : -1;
        this.cycles = kernel.shown + (kernel.fault ? 1 : 0);
        this.cycle = accumulate(padded(events.cycle, count));
        this.op = padded(events.op, count);
        this.group = padded(events.group, count);
        this.round = padded(events.round, count);
        this.purpose = padded(events.purpose, count);
        this.groups = largest(this.group);
        this.rounds = largest(this.round);
        this.stalls = accumulate(new Int32Array(kernel.stalls));

        this.engine = new Uint8Array(count);
        /** The events of cycle c are `firstEvent[c]` up to `firstEvent[c + 1]`. */
        this.firstEvent = new Int32Array(this.cycles + 1);
        /** Per engine, the slots used before each cycle. */
        this.usedBefore = kernel.engines.map(() => new Int32Array(this.cycles + 1));
        this.countEvents();

        const details = once(readDetails);
        this.details = details;
        this.pc = once(() => accumulate(padded(details().pc, count)));
        this.line = once(() => padded(details().line, count));
        this.caller = once(() => padded(details().caller, count));
        this.wait = once(() => padded(details().wait, count));
        this.critical = once(() => accumulate(new Int32Array(details().critical)));
        this.live = once(() => accumulate(new Int32Array(details().live)));
        this.walkers = once(() => accumulate(new Int32Array(details().walkers)));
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
        const { links } = this.details();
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
        return this.details().operands.slice(first[event], first[event + 1]);
    }

    /**
     * The first scratch word that an operand names.
     * @param {number} event
     * @param {number} index
     */
    operandAddress(event, index) {
        const first = this.firstOperand();
        const { operands } = this.details();
        const shift = this.operation(event).shifted ? operands[first[event + 1] - 1] : 0;
        return operands[first[event] + index] + shift;
    }

    /**
     * The words of memory that it loads or stores, which may be none.
     * @param {number} event
     */
    memory(event) {
        const { loads, stores, writes } = this.operation(event);
        return { address: this.details().memory[event] ?? 0, length: loads || stores ? writes : 0 };
    }

    /** @param {number} event */
    written(event) {
        const first = this.firstWrite();
        return this.details().values.slice(first[event], first[event + 1]);
    }

    /**
     * The walker of each word that it writes, of those that have one.
     * @param {number} event
     */
    walkersOf(event) {
        const first = this.firstWrite();
        const tags = this.walkers().subarray(first[event], first[event + 1]);
        return Array.from(tags, (tag) => tag - 1).filter((walker) => walker >= 0);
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
     * The first event at or after a cycle; the count of events if there is none.
     * @param {number} cycle
     */
    eventFrom(cycle) {
        return this.firstEvent[Math.min(cycle, this.cycles)];
    }

    /**
     * As in the program: "valu-2" is the third slot of its bundle's valu.
     * @param {number} event
     */
    slotName(event) {
        const { engines, fault } = this.kernel;
        const engine = this.engine[event];
        let position = fault && event === this.faulted ? fault.position : 0;
        for (let peer = this.firstEvent[this.cycle[event]]; peer < event; peer++)
            if (this.engine[peer] === engine) position++;
        return `${engines[engine].name}-${position}`;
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
     * The share of an engine's slots used in [from, to), of the cycles that ran.
     * @param {number} engine
     * @param {number} from
     * @param {number} to
     */
    utilisation(engine, from, to) {
        to = Math.min(to, this.kernel.shown);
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
     * The cycles lost to fetch after an event, if it is the last to run before them.
     * @param {number} event
     */
    stallAfter(event) {
        return this.stallsIn(this.cycle[event], this.cycle[event + 1] ?? this.cycles);
    }
}
