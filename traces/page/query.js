// Splits a query into terms. Besides `field:value`, it reads whatever the page and the reports
// print, such as "cycle 70,000 · pc 17 · alu-0" or "+ sum, v[2], s17". Case does not matter.
/** @import { Kernel } from './kernel.js' */

/**
 * @typedef {object} Term
 * @property {string} field Empty for bare text.
 * @property {string} value
 * @property {string} [file] Of a line.
 *
 * @typedef {[string, (...groups: string[]) => Term | null]} Phrase A pattern, and what it means.
 */

const NUMBER = String.raw`(?:0x[\da-f]+|\d{1,3}(?:,\d{3})+(?!\d)|\d+)`;
const RANGE = `${NUMBER}(?:(?:-| to )${NUMBER})?`;
const RANGES = `${RANGE}(?:, ?${RANGE})*`;
const SEPARATORS = /[\s·,()@]*/y;
/** A term may end in punctuation, as it does in a sentence. */
const TERM_END = String.raw`[:.]?(?=[\s·,)]|$)`;

/**
 * A pattern for any of some texts, the longest first.
 * @param {string[]} texts
 */
function anyOf(texts) {
    const escaped = [...new Set(texts)]
        .sort((a, b) => b.length - a.length)
        .map((text) => text.toLowerCase().replace(/[^\w ]/g, '\\$&'));
    return `(?:${escaped.join('|') || '(?!)'})`;
}

/**
 * In the order in which they are tried.
 * @param {Kernel} kernel
 * @returns {Phrase[]}
 */
function phrasesOf({ engines, ops, names, purposes }) {
    const engine = anyOf(engines.map(({ name }) => name));
    const op = anyOf(ops.map(({ name }) => name));
    // Users' names may hold spaces and punctuation, which would otherwise split them.
    const labels = [...names.map(({ name }) => name), ...purposes];
    const label = String.raw`${anyOf(labels.filter((text) => /\W/.test(text)))}(?:\[\d+\])?`;
    const operand = String.raw`(?:${label}|[^\s,]+)`;
    const quoted = '"([^"]*)"?';
    return [
        [
            `(?:${engine} )?(${op} ${operand}(?:, ${operand})+)`,
            (value) => ({ field: 'text', value }),
        ],
        [`(${label})`, (value) => ({ field: '', value })],
        [`(cycle|pc|group|round|line|walker)s? (${RANGES})`, (field, value) => ({ field, value })],
        ['no (group|round|purpose)', (field) => ({ field, value: 'none' })],
        [
            String.raw`(${engine})(?:-| slot )(\d+)`,
            (name, position) => ({ field: 'slot', value: `${name}-${position}` }),
        ],
        [String.raw`lane \d+|×\d+|(?:at|from)(?= (?:line|\S+:\d))`, () => null],
        ['(?:fetch )?stalls?', () => ({ field: 'is', value: 'stall' })],
        ['critical path', () => ({ field: 'is', value: 'critical' })],
        [String.raw`memory(?:\[| word )(${RANGE})\]?`, (value) => ({ field: 'memory', value })],
        [
            String.raw`(\S+\.(?:py|vk|vasm)):(${RANGE})`,
            (file, value) => ({ field: 'line', value, file }),
        ],
        [String.raw`(\w+):${quoted}`, (field, value) => ({ field, value })],
        [String.raw`(\w+): ?(${RANGES})`, (field, value) => ({ field, value })],
        [String.raw`(\w+):(\S*?)`, (field, value) => ({ field, value })],
        [quoted, (value) => ({ field: '', value })],
        [`(${NUMBER})`, (value) => ({ field: '', value })],
        [String.raw`(\S+?)`, (value) => ({ field: '', value })],
    ];
}

/**
 * @param {string} query
 * @param {Kernel} kernel
 */
export function parseQuery(query, kernel) {
    const text = query.toLowerCase().replace(/\s+/g, ' ');
    const phrases = phrasesOf(kernel).map(([pattern, meaning]) => ({
        pattern: new RegExp(`(?:${pattern})${TERM_END}`, 'y'),
        meaning,
    }));
    /** @type {Term[]} */
    const terms = [];
    for (let at = 0; at < text.length;) {
        for (const { pattern, meaning } of [{ pattern: SEPARATORS, meaning: null }, ...phrases]) {
            pattern.lastIndex = at;
            const [whole, ...groups] = pattern.exec(text) ?? [];
            if (!whole) continue;
            const term = meaning?.(...groups);
            if (term) terms.push(term);
            at += whole.length;
            break;
        }
    }
    return terms;
}

/**
 * The inclusive ranges in "5", "0x1f", "70,000", "3-7" or "3, 8 to 15"; null for anything else.
 * @param {string} text
 */
export function parseRanges(text) {
    if (!new RegExp(`^${RANGES}$`).test(text)) return null;
    return (text.match(new RegExp(RANGE, 'g')) ?? []).map((range) => {
        const [low, high = low] = range.split(/-| to /).map((n) => Number(n.replaceAll(',', '')));
        return { low, high };
    });
}

/**
 * The same for values, which may also be negative, or hexadecimal with no "0x". Eight digits that
 * could be of either base stand for both.
 * @param {string} text
 */
export function parseValues(text) {
    /** @param {number} word */
    const only = (word) => [{ low: word >>> 0, high: word >>> 0 }];
    if (/^-\d+$/.test(text)) return only(Number(text));
    const isDecimal = /^[1-9]\d*$/.test(text);
    if (!/^[\da-f]{1,8}$/.test(text) || /^\d{1,7}$/.test(text)) return parseRanges(text);
    return [...only(parseInt(text, 16)), ...(isDecimal ? only(Number(text)) : [])];
}

/**
 * Gives each line that a query names another number.
 * @param {string} query
 * @param {(number: number, file?: string) => number} renumber
 */
export function renumberLines(query, renumber) {
    return query.replace(
        /(\blines?[: ]|(\S+\.(?:py|vk|vasm)):)(\d+(?:-\d+)?)/gi,
        (_, /** @type {string} */ prefix, file, /** @type {string} */ range) =>
            prefix + range.replace(/\d+/g, (number) => String(renumber(Number(number), file))),
    );
}
