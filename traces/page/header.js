// Everything above the timeline: the kernels' headlines, the controls and the legend.
import { COLOUR_MODES, cssColour, hasColours } from './colours.js';
import { byId, el, fill, showChoice } from './dom.js';
import { formatCount } from './text.js';
/** @import { Key } from './colours.js' */
/** @import { LaneMode, State } from './state.js' */

const VERDICTS = {
    correct: '✓ correct',
    wrong: '✗ wrong result',
    fault: '✗ fault',
    unchecked: 'not checked',
};
const MOST_RAMP_STEPS = 64;

/**
 * @param {State} state
 * @param {number} index
 */
function headline(state, index) {
    const { kernel } = state.traces[index];
    const gain = kernel.cycles - state.traces[0].kernel.cycles;
    const difference =
        gain !== 0 && `${formatCount(Math.abs(gain))} ${gain < 0 ? 'fewer' : 'more'}`;
    const verdict = el(`button.verdict.${kernel.verdict}`, VERDICTS[kernel.verdict], {
        disabled: !kernel.trouble,
        title: kernel.trouble ? 'Go to the trouble' : '',
        onclick: () => state.goToTrouble(index),
    });
    const isFailed = kernel.verdict === 'wrong' || kernel.verdict === 'fault';
    return el('div.headline', [
        el('div.score', [
            el('b', formatCount(kernel.cycles)),
            el('span', difference ? `cycles, ${difference}` : 'cycles'),
        ]),
        el('div.about', [
            el('div.identity', [
                el('h1', kernel.name),
                verdict,
                el(
                    'span',
                    [kernel.contract && `contract ${kernel.contract}`, kernel.workload]
                        .filter(Boolean)
                        .join(' · '),
                ),
            ]),
            el('p.bottleneck', isFailed ? kernel.report.split('\n')[0] : kernel.bottleneck),
        ]),
    ]);
}

/** @param {State} state */
export function showHeadlines(state) {
    document.title = `${state.traces.map(({ kernel }) => kernel.name).join(' and ')} · vliw`;
    fill(
        byId('headlines'),
        state.traces.map((_, index) => headline(state, index)),
    );
}

/** @param {State} state */
export function showControls(state) {
    const { chosen, traces, matches } = state;
    const canColour = (/** @type {typeof chosen.colour} */ mode) => hasColours(mode, traces);
    /** @type {Record<LaneMode, boolean>} */
    const hasLanes = {
        groups: canColour('group'),
        stages: canColour('purpose'),
        scratch: true,
        none: true,
    };
    const laneModes = /** @type {LaneMode[]} */ (Object.keys(hasLanes));
    showChoice(
        'colours',
        COLOUR_MODES,
        chosen.colour,
        (colour) => state.set({ colour }),
        canColour,
    );
    showChoice(
        'lanes',
        laneModes,
        chosen.lanes,
        (lanes) => state.set({ lanes }),
        (mode) => hasLanes[mode],
    );
    byId('critical').ariaPressed = String(chosen.critical);
    const box = /** @type {HTMLInputElement} */ (byId('search'));
    if (box.value !== chosen.query) box.value = chosen.query;
    byId('found').textContent = matches
        ? `${matches.map(({ length }) => formatCount(length)).join(' + ')} found`
        : '';
}

/**
 * Clicking a colour searches for its slots.
 * @param {State} state
 */
export function showLegend(state) {
    const { colouring, keys } = state.paint;
    const used = new Uint8Array(colouring.keys.length);
    for (const column of keys) for (let i = 0; i < column.length; i++) used[column[i]] = 1;
    /**
     * @param {Key} key
     * @param {boolean} labelled
     */
    const entry = ({ label, rgb, query }, labelled) =>
        el('button', [el('i', [], { style: `background: ${cssColour(rgb)}` }), labelled && label], {
            title: label,
            disabled: !query,
            onclick: () => state.set({ query: state.chosen.query === query ? '' : query }),
        });
    const [none, ...others] = colouring.keys;
    const stride = Math.ceil(others.length / MOST_RAMP_STEPS);
    const ramp = () => [
        el('span', others[0].label),
        el(
            'span.ramp',
            others.filter((_, i) => i % stride === 0).map((key) => entry(key, false)),
        ),
        el('span', others[others.length - 1].label),
    ];
    const entries = colouring.ordered
        ? ramp()
        : others.filter((_, i) => used[i + 1]).map((key) => entry(key, true));
    const stalls = state.traces.some((trace) => trace.stalls.length);
    fill(byId('legend'), [
        ...entries,
        used[0] > 0 && entry(none, true),
        stalls && el('span.stall', [el('i'), 'fetch stall']),
    ]);
}
