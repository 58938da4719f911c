// The data that traces/page_data.c and traces/page_events.c write. An "event" is one executed slot,
// numbered in cycle order. The slot at which a run faulted is an event too: the last.
//
// Each kernel comes in two parts. Its details are most of the page, so they come last in it,
// and are parsed on first use.

/**
 * @typedef {object} Operation
 * @property {string} name
 * @property {number} engine
 * @property {{role: 'in' | 'out' | 'number', width: number}[]} operands
 * @property {boolean} shifted Whether the last operand is added to the addresses before it.
 * @property {number} writes Words written, to scratch or to memory.
 * @property {boolean} loads
 * @property {boolean} stores
 *
 * @typedef {object} Columns One entry per event, less any zeros at the end.
 * @property {number} count
 * @property {number[]} cycle Differences from the previous event.
 * @property {number[]} op
 * @property {number[]} group Plus one, so that 0 is none.
 * @property {number[]} round As `group`.
 * @property {number[]} purpose As `group`.
 *
 * @typedef {object} Details
 * @property {number[]} pc As `cycle` in Columns.
 * @property {number[]} line As `group` in Columns, and counted through all the files.
 * @property {number[]} caller As `line`: the one that called the function which holds it.
 * @property {number[]} wait Per event: cycles since its inputs were ready.
 * @property {number[]} memory Per event: the first address that it loads or stores.
 * @property {number[]} operands One entry per operand.
 * @property {number[]} values One entry per word written.
 * @property {number[]} lives Per word written: cycles until its last read, or 0 if there is none.
 * @property {number[]} walkers Per word written: its walker plus one, as differences; or empty.
 * @property {number[]} links Per event: a count, then how many events back each producer is.
 * @property {number[]} critical The events of the critical path, as differences.
 * @property {number[]} live Live words per cycle, as differences.
 * @property {[number, number, number][]} initial For each scratch word that is read before it is
 * written: its address, its value and the cycle of its last read.
 * @property {string} source The files' lines, one file after another.
 * @property {number[]} lineCycles Per line: its share of the whole run, in hundredths of a cycle.
 * @property {number[]} callerCycles Per line: the share of the slots whose caller it is.
 * @property {number[]} lineSlots Per line: how many of its slots ran in the whole run.
 *
 * @typedef {{name: string, cycles: number}} Figure
 * @typedef {{name: string, address: number, length: number}} Block Words that have a name.
 *
 * @typedef {object} Fault Of the last event.
 * @property {string} message
 * @property {number} position Among its engine's slots in the bundle.
 * @property {string[]} bundle The text of each slot of that bundle, none of which ran.
 *
 * @typedef {object} Kernel
 * @property {string} name
 * @property {string} workload
 * @property {string} contract
 * @property {'correct' | 'wrong' | 'fault' | 'unchecked'} verdict
 * @property {string} grounds For the verdict; may be empty.
 * @property {string} report
 * @property {{cycle: number, event: number}} [trouble] The event may be -1.
 * @property {Fault} [fault]
 * @property {number} cycles Of the whole run, as are the bounds, stages and stall cycles.
 * @property {number} firstCycle Of the run; every cycle in the columns counts from here.
 * @property {number} shown Cycles that the columns cover.
 * @property {number} recorded Cycles that the critical path and liveness cover.
 * @property {string} bottleneck
 * @property {Figure[]} advice
 * @property {Figure[]} bounds
 * @property {string} binding The name of the bound that binds.
 * @property {Figure[]} stages
 * @property {number} stallCycles
 * @property {{name: string, slots: number, goesOn: boolean}[]} engines One goes on if it has work
 * after the cycles shown.
 * @property {Operation[]} ops
 * @property {Block[]} names In scratch, by rising address.
 * @property {Block[]} regions In memory.
 * @property {string[]} purposes
 * @property {boolean} inferred Whether groups and rounds were worked out from the values.
 * @property {boolean} compiled
 * @property {{name: string, lines: number}[]} files Of its source.
 * @property {number} scratchWords
 * @property {number} extent One past the highest scratch address in use.
 * @property {number} peakLive
 * @property {number[]} stalls The cycles spent waiting for fetch, as differences.
 * @property {Columns} events
 */

/** The page's kernels, each with a way to get its details. */
export function readKernels() {
    /** @param {string} id */
    const parse = (id) => JSON.parse(document.getElementById(id)?.textContent ?? '');
    return /** @type {Kernel[]} */ (parse('kernels')).map((kernel, index) => ({
        kernel,
        readDetails: () => /** @type {Details} */ (parse(`details-${index}`)),
    }));
}
