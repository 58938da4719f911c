// Colourings of slots. Categories use Okabe and Ito's palette and two of Paul Tol's colours;
// ordered keys use viridis. All stay apart under the common kinds of colour blindness.
/** @import { Trace } from './trace.js' */

/**
 * @typedef {'operation' | 'purpose' | 'group' | 'round'} ColourMode
 * @typedef {[number, number, number]} Rgb
 *
 * @typedef {object} Key One colour's meaning.
 * @property {string} label
 * @property {Rgb} rgb
 * @property {string} query Finds its slots.
 *
 * @typedef {object} Colouring
 * @property {Key[]} keys Key 0 is for slots that have none.
 * @property {boolean} ordered
 * @property {(trace: Trace) => Int32Array} keysOf The key of each event.
 */

/** @type {ColourMode[]} */
export const COLOUR_MODES = ['operation', 'purpose', 'group', 'round'];

/**
 * @param {number} hex
 * @returns {Rgb}
 */
const rgbOf = (hex) => [hex >> 16, (hex >> 8) & 255, hex & 255];

/** Three times as bright, by WCAG's measure, as the brightest slot that a search has faded. */
const LEAST_DARK_LUMINANCE = 0.25;

const WHITE = rgbOf(0xffffff);
const NEUTRAL = rgbOf(0x9aa1ab);
const CATEGORIES = [
    0x0072b2, 0xe69f00, 0x56b4e9, 0x009e73, 0xf0e442, 0xcc79a7, 0xd55e00, 0x5b4bb5, 0x882255,
].map(rgbOf);
// Viridis with both ends drawn in, since one background or the other would swallow them.
const RAMP = [0x4a2c85, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xa8d32c, 0xf0cb14].map(
    rgbOf,
);

/** @type {Record<string, string[]>} */
const FAMILIES = {
    xor: ['^'],
    multiply: ['*', 'multiply_add', '//', 'cdiv', '%'],
    shift: ['<<', '>>'],
    add: ['+', '-', 'add_imm'],
    logic: ['&', '|', '<', '=='],
    select: ['select', 'vselect'],
    load: ['load', 'load_offset', 'vload'],
    store: ['store', 'vstore'],
    constant: ['const', 'vbroadcast'],
};

export const FAMILY_NAMES = ['control', ...Object.keys(FAMILIES)];

/** @param {string} op */
export function familyOf(op) {
    return FAMILY_NAMES.find((family) => FAMILIES[family]?.includes(op)) ?? FAMILY_NAMES[0];
}

/**
 * @param {Rgb} from
 * @param {Rgb} to
 * @param {number} share
 * @returns {Rgb}
 */
function mix(from, to, share) {
    const [r, g, b] = from.map((channel, i) => Math.round(channel + (to[i] - channel) * share));
    return [r, g, b];
}

/** @param {Rgb} rgb */
export const cssColour = (rgb) => `rgb(${rgb.join(' ')})`;

/**
 * Black or white, whichever reads on `rgb`.
 * @param {Rgb} rgb
 */
export const inkOn = ([r, g, b]) => (0.299 * r + 0.587 * g + 0.114 * b > 135 ? '#000' : '#fff');

/**
 * Once the palette runs out it comes round again, paler.
 * @param {number} index
 */
function category(index) {
    const lap = Math.floor(index / CATEGORIES.length) % 2;
    return mix(CATEGORIES[index % CATEGORIES.length], WHITE, 0.55 * lap);
}

/**
 * Odd steps are a little paler, so that neighbours differ.
 * @type {(i: number, n: number) => Rgb}
 */
function rampStep(index, count) {
    const at = (index / Math.max(count - 1, 1)) * (RAMP.length - 1);
    const below = Math.min(Math.floor(at), RAMP.length - 2);
    return mix(mix(RAMP[below], RAMP[below + 1], at - below), WHITE, (index % 2) * 0.2);
}

/**
 * @param {string} field What a search calls these labels.
 * @param {string[]} labels The first is for slots that have no other.
 * @param {(trace: Trace) => [ArrayLike<number>, string[]]} columnOf A column and its entries'
 * labels.
 * @returns {Colouring}
 */
function categorical(field, labels, columnOf) {
    const keys = labels.map((label, key) => ({
        label: label || `no ${field}`,
        rgb: key ? category(key - 1) : NEUTRAL,
        query: /^\w*$/.test(label) ? `${field}:${label || 'none'}` : `${field}:"${label}"`,
    }));
    const keyByLabel = new Map(labels.map((label, key) => [label, key]));
    /** @param {Trace} trace */
    const keysOf = (trace) => {
        const [column, names] = columnOf(trace);
        const keyOf = names.map((name) => keyByLabel.get(name) ?? 0);
        const result = new Int32Array(column);
        for (let i = 0; i < result.length; i++) result[i] = keyOf[result[i]];
        return result;
    };
    return { keys, keysOf, ordered: false };
}

/**
 * The commonest first, so that they get the most distinct colours.
 * @param {Trace[]} traces
 */
function purposesBySize(traces) {
    /** @type {Map<string, number>} */
    const sizes = new Map();
    for (const { purpose, kernel } of traces) {
        const slots = new Int32Array(kernel.purposes.length + 1);
        for (let event = 0; event < purpose.length; event++) slots[purpose[event]]++;
        kernel.purposes.forEach((name, i) =>
            sizes.set(name, (sizes.get(name) ?? 0) + slots[i + 1]),
        );
    }
    return [...sizes].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}

/** @type {(mode: ColourMode, traces: Trace[]) => Colouring} */
function lightColouring(mode, traces) {
    if (mode === 'operation') {
        return categorical('kind', FAMILY_NAMES, (trace) => [
            trace.op,
            trace.kernel.ops.map((op) => familyOf(op.name)),
        ]);
    }
    if (mode === 'purpose') {
        return categorical(mode, ['', ...purposesBySize(traces)], (trace) => [
            trace.purpose,
            ['', ...trace.kernel.purposes],
        ]);
    }
    const count = Math.max(...traces.map((trace) => trace[`${mode}s`]));
    const steps = Array.from({ length: count }, (_, i) => {
        return { label: `${mode} ${i}`, rgb: rampStep(i, count), query: `${mode}:${i}` };
    });
    const none = { label: `no ${mode}`, rgb: NEUTRAL, query: `${mode}:none` };
    return { keys: [none, ...steps], keysOf: (trace) => trace[mode], ordered: count > 1 };
}

/**
 * Relative luminance, as WCAG defines it but for its linear foot.
 * @param {Rgb} rgb
 */
function luminance(rgb) {
    const [r, g, b] = rgb.map((channel) => ((channel / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

/**
 * Makes a dark colour brighter, and then paler, until it stands out on the dark theme.
 * @param {Rgb} rgb
 */
function brightened(rgb) {
    const scale = 255 / Math.max(...rgb);
    const [r, g, b] = rgb.map((channel) => channel * scale);
    const towards = mix([r, g, b], WHITE, 0.25);
    let result = rgb;
    for (let step = 1; step <= 20 && luminance(result) < LEAST_DARK_LUMINANCE; step++)
        result = mix(rgb, towards, step / 20);
    return result;
}

/**
 * One colouring for all the kernels, so that they compare.
 * @type {(mode: ColourMode, traces: Trace[], isDark: boolean) => Colouring}
 */
export function colouringFor(mode, traces, isDark) {
    const colouring = lightColouring(mode, traces);
    if (isDark) for (const key of colouring.keys) key.rgb = brightened(key.rgb);
    return colouring;
}

/**
 * Whether a mode tells any slots apart.
 * @param {ColourMode} mode
 * @param {Trace[]} traces
 */
export function hasColours(mode, traces) {
    if (mode === 'operation') return true;
    return traces.some(
        (trace) => (mode === 'purpose' ? trace.kernel.purposes.length : trace[`${mode}s`]) > 0,
    );
}
