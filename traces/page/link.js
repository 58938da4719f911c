// What the page shows, as the fields of its address. Cycles count from the start of the run, and a
// slot is named by cycle and position, so that they outlast small edits to the program.
import { COLOUR_MODES, hasColours } from './colours.js';
import { TAB_NAMES } from './state.js';
/** @import { Choices, State } from './state.js' */

/** @typedef {Record<string, string>} Fields Those at their defaults are left out. */

/** @type {(keyof Choices)[]} */
const PLAIN_FIELDS = ['kernel', 'colour', 'lanes', 'tab', 'query', 'critical', 'decimal', 'theme'];

/** @returns {Fields} */
export function fieldsInAddress() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Fields} fields */
export function addressWith(fields) {
    return Object.assign(new URL(location.href), { hash: new URLSearchParams(fields) }).href;
}

/** @param {State} state */
export function fieldsOf({ chosen, defaults, trace }) {
    /** @type {Fields} */
    const fields = {};
    /** @param {number} cycle */
    const inRun = (cycle) => +(trace.kernel.firstCycle + cycle).toFixed(2);
    for (const name of /** @type {const} */ (['zoom', 'range'])) {
        const span = chosen[name];
        if (span) fields[name] = `${inRun(span.from)}-${inRun(span.to)}`;
    }
    if (chosen.cursor >= 0) fields.cursor = String(inRun(chosen.cursor));
    if (chosen.event >= 0) fields.slot = trace.slotName(chosen.event);
    for (const name of PLAIN_FIELDS)
        if (chosen[name] !== defaults[name]) fields[name] = String(chosen[name]);
    return fields;
}

/**
 * Takes what is valid from the fields, and defaults for the rest.
 * @param {State} state
 * @param {Fields} fields
 */
export function applyFields(state, fields) {
    const { defaults, traces, cycles } = state;
    const { firstCycle } = traces[0].kernel;
    /** @type {<K extends keyof Choices>(name: K, options: Choices[K][]) => Choices[K]} */
    const oneOf = (name, options) =>
        options.find((option) => String(option) === fields[name]) ?? defaults[name];
    /** @param {string} name */
    const span = (name) => {
        const [from, to] = (fields[name] ?? '').split('-').map((n) => Number(n) - firstCycle);
        return to > from && to > 0 ? { from: Math.max(from, 0), to } : null;
    };
    const kernel = oneOf('kernel', [...traces.keys()]);
    const cursor = Math.floor(Number(fields.cursor)) - firstCycle;
    const [zoom, range] = [span('zoom'), span('range')];
    const colours = COLOUR_MODES.filter((mode) => hasColours(mode, traces));
    state.set({
        ...defaults,
        kernel,
        cursor: cursor >= 0 && cursor <= cycles ? cursor : -1,
        event: traces[kernel].eventAt(cursor, fields.slot),
        range: range && { from: Math.floor(range.from), to: Math.ceil(range.to) },
        colour: oneOf('colour', colours),
        lanes: oneOf('lanes', state.laneModes),
        tab: oneOf('tab', TAB_NAMES),
        theme: oneOf('theme', ['light', 'dark']),
        critical: oneOf('critical', [true]),
        decimal: oneOf('decimal', [true]),
        query: fields.query ?? '',
    });
    if (zoom) state.show(zoom.from, zoom.to - zoom.from);
}
