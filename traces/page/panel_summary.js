// The Summary tab: what went wrong, and the whole run's bounds and stages, for each kernel.
import { el, linkButton } from './dom.js';
import { meter } from './panel_parts.js';
import { cycleText, formatCount, formatCycles } from './text.js';
/** @import { Child } from './dom.js' */
/** @import { Figure, Kernel } from './kernel.js' */
/** @import { State } from './state.js' */

/**
 * A line that names a slot leads to it.
 * @type {(state: State, line: string, index: number) => HTMLElement}
 */
function reportLine(state, line, index) {
    const { trace } = state;
    const [, cycle, engine, position] = /cycle (\d+), pc \d+, (\w+) slot (\d+)/.exec(line) ?? [];
    const event = trace.eventAt(Number(cycle) - trace.kernel.firstCycle, `${engine}-${position}`);
    return event < 0
        ? el('div', line)
        : linkButton(`report-${index}`, line, () => state.follow(event));
}

/** @param {Figure} advice Commands in it stand between backticks. */
function adviceLine({ name, cycles }) {
    const parts = name.split('`').map((part, i) => (i % 2 ? el('code', part) : part));
    return el('p', [el('b', `Up to ${formatCycles(cycles)}: `), ...parts]);
}

/**
 * A row for each name, with the kernels side by side, each as a share of its own run.
 * @param {Kernel[]} kernels
 * @param {(kernel: Kernel) => Figure[]} figuresOf
 * @param {(kernel: Kernel, name: string) => string} kindOf
 */
function figureRows(kernels, figuresOf, kindOf) {
    const figures = kernels.map(figuresOf);
    const names = new Set(figures.flat().map(({ name }) => name));
    return [...names].map((name) => {
        const readings = kernels.map((kernel, i) => {
            const cycles = figures[i].find((figure) => figure.name === name)?.cycles;
            if (cycles === undefined) return undefined;
            const parts = { [kindOf(kernel, name)]: cycles / kernel.cycles || 0 };
            return { parts, figure: formatCount(cycles) };
        });
        return meter(name, ...readings);
    });
}

/**
 * Why a bound that is higher than the one in bold does not count, if there is one.
 * @param {Kernel} kernel
 */
function sharingNote({ bounds, binding }) {
    const bound = bounds.find(({ name }) => name === binding)?.cycles ?? 0;
    const higher = bounds.filter(({ cycles }) => cycles > bound).map(({ name }) => name);
    return (
        higher.length > 0 &&
        `The bound of ${higher.join(' and ')} is higher, but a packer can move work between ` +
            `alu and valu, so only their joint bound, ${binding}, counts.`
    );
}

/** @type {(kernels: Kernel[]) => Child[]} */
function boundRows(kernels) {
    /** @type {Record<string, string>} */
    const kinds = { 'this run': 'total', 'fetch stalls': 'stalled' };
    /** @param {Kernel} kernel */
    const figuresOf = ({ cycles, bounds, stallCycles }) => [
        { name: 'this run', cycles },
        ...[...bounds].sort((a, b) => b.cycles - a.cycles),
        ...(stallCycles ? [{ name: 'fetch stalls', cycles: stallCycles }] : []),
    ];
    const notes = new Set(kernels.map(sharingNote));
    return [
        ...figureRows(kernels, figuresOf, ({ binding }, name) =>
            name === binding ? 'binding' : (kinds[name] ?? 'used'),
        ),
        ...[...notes].map((note) => note && el('p.hint', note)),
    ];
}

/** @type {(state: State) => Child} */
function partialWarning({ trace }) {
    const { shown, recorded, cycles } = trace.kernel;
    const start = `from cycle ${cycleText(trace, 0)}`;
    const scope =
        recorded < cycles &&
        ` The critical path and the live words are of ${formatCycles(recorded)} ` +
            `${start}. The other figures are of the whole run.`;
    const text = `The page shows ${formatCycles(shown)} of the run, ${start}. Choose others with `;
    return shown < cycles && el('p.warning', [text, el('code', '--from'), '.', scope]);
}

/** @type {(state: State) => Child[]} */
export function summaryTab(state) {
    const { kernel } = state.trace;
    const kernels = state.traces.map((trace) => trace.kernel);
    const columns = () =>
        kernels.length > 1 &&
        el('div.meter.names', [
            el('span'),
            ...kernels.map(({ name }) => el('span', name, { title: name })),
        ]);
    const stages = figureRows(
        kernels,
        (each) => each.stages,
        () => 'used',
    );
    const report = kernel.report.trimEnd().split('\n');
    const peaks = kernels.map(({ peakLive, scratchWords }) => ({
        parts: { used: peakLive / scratchWords },
        figure: formatCount(peakLive),
    }));
    const hasAdvice = kernel.advice.length > 0 && kernel.verdict !== 'fault';
    return [
        kernel.report &&
            kernel.grounds &&
            el('p.warning', `It is ${kernel.grounds}, which is shown.`),
        kernel.report &&
            el(
                'div.report',
                report.map((line, i) => reportLine(state, line, i)),
            ),
        partialWarning(state),
        el('h2', 'Lower bounds'),
        el(
            'p.hint',
            'The cycles that each resource needs on its own. No schedule of this work beats ' +
                'the one in bold.',
        ),
        columns(),
        ...boundRows(kernels),
        stages.length > 0 && el('h2', 'Cycles per stage'),
        stages.length > 0 && columns(),
        ...stages,
        hasAdvice && el('h2', `What would help${kernels.length > 1 ? ` ${kernel.name}` : ''}`),
        ...(hasAdvice ? kernel.advice.map(adviceLine) : []),
        hasAdvice &&
            el('p.hint', [
                el('code', 'vliw analyze'),
                ' tries each optimisation, and says what it saves.',
            ]),
        el('h2', `Scratch, of ${formatCount(kernel.scratchWords)} words`),
        meter('peak live', ...peaks),
    ];
}
