// Keeps the reader's choices in the address, so that a link or a reload brings back the same view.
// A slot is named by cycle and position, which outlast small edits to the program.
import { COLOUR_MODES, hasColours } from './colours.js';
/** @import { Choices, State } from './state.js' */

/** @param {State} state */
export function writeLink(state) {
    const { chosen, defaults, trace } = state;
    const fields = new URLSearchParams();
    for (const name of /** @type {const} */ (['zoom', 'range'])) {
        const span = chosen[name];
        if (span) fields.set(name, `${+span.from.toFixed(2)}-${+span.to.toFixed(2)}`);
    }
    if (chosen.event >= 0) fields.set('slot', trace.slotName(chosen.event));
    for (const [name, value] of Object.entries(chosen)) {
        const isPlain = typeof value !== 'object' && name !== 'event';
        if (isPlain && value !== defaults[/** @type {keyof Choices} */ (name)])
            fields.set(name, String(value));
    }
    history.replaceState(null, '', `#${fields}`);
}

/**
 * Takes what is valid from the address, and defaults for the rest.
 * @param {State} state
 */
export function readLink(state) {
    const fields = new URLSearchParams(location.hash.slice(1));
    const { defaults, traces, cycles } = state;
    /** @type {<K extends keyof Choices>(name: K, options: Choices[K][]) => Choices[K]} */
    const oneOf = (name, options) =>
        options.find((o) => String(o) === fields.get(name)) ?? defaults[name];
    /** @param {string} name */
    const span = (name) => {
        const [from, to] = (fields.get(name) ?? '').split('-').map(Number);
        return from >= 0 && to > from ? { from, to } : null;
    };
    const kernel = oneOf('kernel', [...traces.keys()]);
    const cursor = Math.floor(Number(fields.get('cursor') ?? -1));
    const [zoom, range] = [span('zoom'), span('range')];
    state.set({
        ...defaults,
        kernel,
        cursor: cursor >= 0 && cursor <= cycles ? cursor : -1,
        event: traces[kernel].eventAt(cursor, fields.get('slot') ?? ''),
        range: range && { from: Math.floor(range.from), to: Math.ceil(range.to) },
        colour: oneOf(
            'colour',
            COLOUR_MODES.filter((mode) => hasColours(mode, traces)),
        ),
        lanes: oneOf('lanes', ['groups', 'stages', 'scratch', 'none']),
        tab: oneOf('tab', ['summary', 'slot', 'range', 'scratch', 'source']),
        theme: oneOf('theme', ['light', 'dark']),
        critical: oneOf('critical', [true]),
        decimal: oneOf('decimal', [true]),
        query: fields.get('query') ?? '',
    });
    if (zoom) state.show(zoom.from, zoom.to - zoom.from);
}
