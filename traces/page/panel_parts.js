// What several tabs of the side panel are made of.
import { el, linkButton } from './dom.js';
import { ScratchHistory } from './scratch.js';
import { addressText, formatWord } from './text.js';
/** @import { Word } from './scratch.js' */
/** @import { State } from './state.js' */

/**
 * A bar and its figure.
 * @typedef {{parts: Record<string, number>, figure: string}} Reading Parts are shares, by class.
 */

/**
 * A label, and a bar for each kernel that has this figure.
 * @param {string} name
 * @param {(Reading | undefined)[]} readings
 */
export function meter(name, ...readings) {
    const bars = readings.map((reading) => {
        const segments = Object.entries(reading?.parts ?? {}).map(([kind, share]) =>
            el(`i.${kind}`, [], { style: `width: ${100 * share}%` }),
        );
        return el(
            'span.reading',
            reading && [el('span.track', segments), el('span', reading.figure)],
        );
    });
    return el('div.meter', [el('span', name, { title: name }), ...bars]);
}

/** @param {State} state */
export function baseToggle(state) {
    const { decimal } = state.chosen;
    return linkButton('base', decimal ? 'show hex' : 'show decimal', () =>
        state.set({ decimal: !decimal }),
    );
}

/**
 * A named run of words, each of which leads to the slot that wrote it.
 * @type {(state: State, name: string, words: Word[]) => HTMLElement}
 */
export function wordBlock(state, name, words) {
    const cells = words.map(({ value, writer, live }, lane) =>
        el(
            live ? 'button' : 'button.dead',
            value === null ? '?' : formatWord(value, state.chosen.decimal),
            { name: `${name} ${lane}`, disabled: writer < 0, onclick: () => state.follow(writer) },
        ),
    );
    return el(words.length > 1 ? 'div.block' : 'div.block.single', [
        el('code', name),
        el('div.words', cells),
    ]);
}

/**
 * Words of scratch at the start of a cycle.
 * @type {(state: State, address: number, length: number, cycle: number) => HTMLElement}
 */
export function scratchBlock(state, address, length, cycle) {
    const history = ScratchHistory.of(state.trace);
    const words = Array.from({ length }, (_, lane) => history.word(address + lane, cycle));
    const block = wordBlock(state, addressText(state.trace, address, length), words);
    block.title = length > 1 ? `s${address} to s${address + length - 1}` : `s${address}`;
    return block;
}
