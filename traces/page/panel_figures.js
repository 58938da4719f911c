// The side panel's tabs of totals: for the whole run, and for a range of cycles.
import { el } from './dom.js';
import { cycleText, formatCount, formatCycles, formatPercent } from './text.js';
/** @import { Child } from './dom.js' */
/** @import { State } from './state.js' */

/**
 * A labelled bar.
 * @param {string} name
 * @param {Record<string, number>} parts Shares of the bar, by class.
 * @param {string} figure
 */
function meter(name, parts, figure) {
    const segments = Object.entries(parts).map(([kind, share]) =>
        el(`i.${kind}`, [], { style: `width: ${100 * share}%` }),
    );
    return el('div.meter', [
        el('span', name, { title: name }),
        el('span.track', segments),
        el('span', figure),
    ]);
}

/**
 * A line that names a slot leads to it.
 * @param {State} state
 * @param {string} line
 */
function reportLine(state, line) {
    const { trace } = state;
    const [, cycle, engine, position] = /cycle (\d+), pc \d+, (\w+) slot (\d+)/.exec(line) ?? [];
    const event = trace.eventAt(Number(cycle) - trace.kernel.firstCycle, `${engine}-${position}`);
    return event < 0
        ? el('div', line)
        : el('button.link', line, { onclick: () => state.goTo(event) });
}

/** @param {import('./trace.js').Figure} advice Commands in it stand between backticks. */
function adviceLine({ name, cycles }) {
    const parts = name.split('`').map((part, i) => (i % 2 ? el('code', part) : part));
    return el('p', [el('b', `Up to ${formatCycles(cycles)}: `), ...parts]);
}

/**
 * @param {State} state
 * @returns {Child[]}
 */
export function summaryTab(state) {
    const { trace } = state;
    const { kernel, stalls } = trace;
    /**
     * @param {string} name
     * @param {number} cycles
     * @param {string} kind
     */
    const cyclesMeter = (name, cycles, kind) =>
        meter(name, { [kind]: cycles / kernel.analysed || 0 }, formatCount(cycles));
    const bounds = [...kernel.bounds].sort((a, b) => b.cycles - a.cycles);
    const partial =
        `The page shows ${formatCount(kernel.shown)} cycles of the run, ` +
        `from cycle ${cycleText(trace, 0)}. Choose others with `;
    return [
        kernel.shown < kernel.cycles && el('p.warning', [partial, el('code', '--from'), '.']),
        kernel.report &&
            el(
                'div.report',
                kernel.report
                    .trimEnd()
                    .split('\n')
                    .map((line) => reportLine(state, line)),
            ),
        el('h2', 'Lower bounds'),
        el(
            'p.hint',
            'The cycles that each resource needs on its own. No schedule of this work beats ' +
                'the one in bold.',
        ),
        cyclesMeter(
            kernel.analysed < kernel.cycles ? 'this part' : 'this run',
            kernel.analysed,
            'total',
        ),
        ...bounds.map(({ name, cycles }) =>
            cyclesMeter(name, cycles, name === kernel.binding ? 'binding' : 'used'),
        ),
        stalls.length > 0 && cyclesMeter('fetch stalls', stalls.length, 'stalled'),
        kernel.advice.length > 0 && el('h2', 'What would help'),
        ...kernel.advice.map(adviceLine),
        kernel.stages.length > 0 && el('h2', 'Cycles per stage'),
        ...kernel.stages.map(({ name, cycles }) => cyclesMeter(name, cycles, 'used')),
        el('h2', `Scratch, of ${formatCount(kernel.scratchWords)} words`),
        meter(
            'peak live',
            { used: kernel.peakLive / kernel.scratchWords },
            formatCount(kernel.peakLive),
        ),
    ];
}

/**
 * @param {State} state
 * @returns {Child[]}
 */
export function rangeTab(state) {
    const { trace, chosen } = state;
    const from = Math.min(chosen.range?.from ?? 0, trace.cycles);
    const to = Math.min(chosen.range?.to ?? Infinity, trace.cycles);
    if (from === to) return [el('p.hint', 'This kernel has ended by then.')];
    const engines = trace.kernel.engines.map(({ name, slots }, engine) => {
        return { name, slots: slots * (to - from), ...trace.idleness(engine, from, to) };
    });
    const stalls = trace.stallsIn(from, to);
    const kinds = /** @type {const} */ ([
        ['used', 'used'],
        ['fillable', 'work ready'],
        ['starved', 'nothing ready'],
    ]);
    return [
        el('h2', `Cycles ${cycleText(trace, from)} to ${cycleText(trace, to - 1)}`),
        chosen.range
            ? el('p', [
                  `${formatCycles(to - from)}. `,
                  el('button.link', 'Zoom to them', { onclick: () => state.show(from, to - from) }),
              ])
            : el(
                  'p.hint',
                  'This is the whole run. Drag along the axis, or with Shift, to choose a part.',
              ),
        ...engines.map(({ name, slots, used, fillable }) => {
            return meter(
                name,
                { used: used / slots, fillable: fillable / slots },
                formatPercent(used / slots),
            );
        }),
        stalls > 0 && meter('fetch stalls', { stalled: stalls / (to - from) }, formatCount(stalls)),
        el('h2', 'Slots, used and idle'),
        el('table.slots', [
            el('tr', [
                el('th'),
                ...kinds.map(([kind, label]) => el('th', [el(`i.${kind}`), label])),
            ]),
            ...engines.map((engine) =>
                el('tr', [
                    el('td', engine.name),
                    ...kinds.map(([kind]) => el('td', formatCount(engine[kind]))),
                ]),
            ),
        ]),
        el(
            'p.hint',
            'Work ready: the slot was idle although a later slot of its engine already had ' +
                'its inputs, so packing could have filled it.',
        ),
        el(
            'p.hint',
            'Nothing ready: all that engine’s remaining work was waiting for inputs. Filling ' +
                'it takes more independent work, or work from another engine.',
        ),
    ];
}
