// The Range tab: how the slots of the selected cycles were used, and why the rest were idle.
import { el, linkButton } from './dom.js';
import { slotUse } from './idleness.js';
import { meter } from './panel_parts.js';
import { cycleText, formatCount, formatCycles, formatPercent } from './text.js';
/** @import { Child } from './dom.js' */
/** @import { SlotUse } from './idleness.js' */
/** @import { State } from './state.js' */

/** @type {{kind: keyof SlotUse, label: string, meaning?: string}[]} */
const SLOT_USES = [
    { kind: 'used', label: 'used' },
    {
        kind: 'ready',
        label: 'work ready',
        meaning:
            'a later slot of the engine already had its inputs. Packing can move it here, ' +
            'unless a jump or another use of its scratch lies between.',
    },
    {
        kind: 'waiting',
        label: 'nothing ready',
        meaning:
            'the engine’s remaining work was waiting for inputs. Filling these takes more ' +
            'independent work, or work from another engine.',
    },
    {
        kind: 'finished',
        label: 'no work left',
        meaning: 'the engine had nothing more to do. Only another engine’s work can fill these.',
    },
    {
        kind: 'stalled',
        label: 'fetch stall',
        meaning:
            'the machine was waiting for code, so no slot could run. Smaller or better placed ' +
            'code saves these.',
    },
];

/** @type {(state: State) => Child[]} */
export function rangeTab(state) {
    const { trace, chosen } = state;
    const { shown, cycles } = trace.kernel;
    const from = Math.min(chosen.range?.from ?? 0, shown);
    const to = Math.min(chosen.range?.to ?? Infinity, shown);
    if (from === to) return [el('p.hint', 'This kernel has ended by then.')];
    const engines = trace.kernel.engines
        .map(({ name, slots }, engine) => {
            return { name, slots: slots * (to - from), ...slotUse(trace, engine, from, to) };
        })
        .filter(({ slots }) => slots);
    const stalls = trace.stallsIn(from, to);
    const uses = SLOT_USES.filter(({ kind }) => engines.some((engine) => engine[kind]));
    const hint =
        `This is ${shown < cycles ? 'all that the page holds' : 'the whole run'}. To choose a ` +
        'part, drag along the axis, use Shift with the arrows, or press r for the cycles in view.';
    return [
        el('h2', `Cycles ${cycleText(trace, from)} to ${cycleText(trace, to - 1)}`),
        chosen.range
            ? el('p', [
                  `${formatCycles(to - from)}. `,
                  linkButton('zoom', 'Zoom to them', () => state.show(from, to - from)),
              ])
            : el('p.hint', hint),
        ...engines.map(({ name, slots, used, ready }) =>
            meter(name, {
                parts: { used: used / slots, ready: ready / slots },
                figure: formatPercent(used / slots),
            }),
        ),
        stalls > 0 &&
            meter('fetch stalls', {
                parts: { stalled: stalls / (to - from) },
                figure: formatCount(stalls),
            }),
        el('h2', 'Slots, used and idle'),
        el('table.slots', [
            el('tr', [el('th'), ...uses.map(({ label }) => el('th', label))]),
            ...engines.map((engine) =>
                el('tr', [
                    el('td', engine.name),
                    ...uses.map(({ kind }) => el('td', formatCount(engine[kind]))),
                ]),
            ),
        ]),
        ...uses.map(
            ({ kind, label, meaning }) =>
                meaning && el('p.hint', [el(`i.${kind}`), el('b', `${label}: `), meaning]),
        ),
    ];
}
