// Everything above the timeline: the kernels' headlines, the controls and the legend.
import { COLOUR_MODES, cssColour, hasColours } from './colours.js';
import { byId, el, fill, showChoice } from './dom.js';
import { LANE_MODES } from './state.js';
import { formatCount } from './text.js';
/** @import { Key } from './colours.js' */
/** @import { Kernel } from './kernel.js' */
/** @import { State } from './state.js' */

const VERDICTS = {
    correct: '✓ correct',
    wrong: '✗ wrong result',
    fault: '✗ fault',
    unchecked: 'not checked',
};
const MOST_RAMP_STEPS = 64;

/** @param {Kernel} kernel */
const hasFailed = ({ verdict }) => verdict === 'wrong' || verdict === 'fault';

/**
 * Cycles compare only between kernels that both did the job.
 * @param {Kernel} kernel
 * @param {Kernel} first
 */
function cyclesNote(kernel, first) {
    if (kernel.verdict === 'fault') return 'cycles to the fault';
    const gain = kernel.cycles - first.cycles;
    if (!gain || hasFailed(kernel) || hasFailed(first)) return 'cycles';
    return `cycles, ${formatCount(Math.abs(gain))} ${gain < 0 ? 'fewer' : 'more'}`;
}

/**
 * @param {State} state
 * @param {number} index
 */
function headline(state, index) {
    const { kernel } = state.traces[index];
    const verdict = el(`button.verdict.${kernel.verdict}`, VERDICTS[kernel.verdict], {
        disabled: !kernel.trouble,
        title: kernel.trouble ? 'Go to the trouble (e)' : '',
        onclick: () => state.goToTrouble(index),
    });
    const terms = [kernel.contract && `contract ${kernel.contract}`, kernel.workload];
    if (!hasFailed(kernel)) terms.push(kernel.grounds);
    const about = terms.filter(Boolean).join(' · ');
    const sentence = hasFailed(kernel) ? kernel.report.split('\n')[0] : kernel.bottleneck;
    return el('div.headline', [
        el('div.score', [
            el('b', formatCount(kernel.cycles)),
            el('span', cyclesNote(kernel, state.traces[0].kernel)),
        ]),
        el('div.about', [
            el('div.identity', [
                el('h1', kernel.name, { title: kernel.name }),
                verdict,
                el('span', about, { title: about }),
            ]),
            el('p.bottleneck', sentence, { title: sentence }),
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
    showChoice(
        'colours',
        COLOUR_MODES,
        chosen.colour,
        (colour) => state.set({ colour }),
        canColour,
    );
    showChoice(
        'lanes',
        LANE_MODES,
        chosen.lanes,
        (lanes) => state.set({ lanes }),
        (mode) => state.laneModes.includes(mode),
    );
    byId('critical').ariaPressed = String(chosen.critical);
    const box = /** @type {HTMLInputElement} */ (byId('search'));
    if (box.value !== chosen.query) box.value = chosen.query;
    const found = byId('found');
    // With two kernels, a term need only mean something for one.
    const problem = matches?.every((match) => match.problem) ? matches[0].problem : '';
    const counts = matches?.map(({ events }) => formatCount(events.length)).join(' + ');
    found.textContent = problem || (counts ? `${counts} found` : '');
    found.classList.toggle('problem', Boolean(problem));
}

/**
 * Clicking a colour searches for its slots.
 * @param {State} state
 */
export function showLegend(state) {
    const { colouring, keys } = state.paint;
    const used = new Uint8Array(colouring.keys.length);
    for (const column of keys) for (let i = 0; i < column.length; i++) used[column[i]] = 1;
    /** @param {string} query */
    const toggle = (query) => state.set({ query: state.chosen.query === query ? '' : query });
    /**
     * @param {Key} key
     * @param {boolean} labelled
     */
    const entry = ({ label, rgb, query }, labelled) =>
        el('button', [el('i', [], { style: `background: ${cssColour(rgb)}` }), labelled && label], {
            title: label,
            // A ramp has too many steps for the Tab key to stop at each.
            tabIndex: labelled ? 0 : -1,
            onclick: () => toggle(query),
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
        stalls &&
            el('button.stall', [el('i'), 'fetch stall'], { onclick: () => toggle('is:stall') }),
        el('span.idle', [el('i'), 'idle']),
    ]);
}
