// A kernel's source: its files end to end, with lines counted from 1 through all of them.
import { once } from './columns.js';
/** @import { Trace } from './trace.js' */

/**
 * @typedef {object} Bookmark Enough to find a line again after its file has been edited.
 * @property {string} file
 * @property {number} number Within the file.
 * @property {string[]} around The line, between its neighbours.
 */

/** Enough neighbours to tell apart lines such as "}", and to find one that was itself edited. */
const NEIGHBOURS = 4;

/** @type {WeakMap<Trace, Source>} */
const sources = new WeakMap();

export class Source {
    /** @param {Trace} trace */
    static of(trace) {
        const source = sources.get(trace) ?? new Source(trace);
        sources.set(trace, source);
        return source;
    }

    /** @param {Trace} trace */
    constructor(trace) {
        this.count = 0;
        this.files = trace.kernel.files.map(({ name, lines }) => {
            this.count += lines;
            return { name, lines, before: this.count - lines };
        });
        this.lines = once(() => trace.details().source.split(/\r\n?|\n/, this.count));
    }

    /** @param {number} line */
    text(line) {
        return this.lines()[line - 1] ?? '';
    }

    /**
     * A line's file, and its number there.
     * @param {number} line
     */
    place(line) {
        const file = this.files.find(({ before, lines }) => line <= before + lines);
        return { file: file?.name ?? '', number: line - (file?.before ?? 0) };
    }

    /**
     * The line with that number in the file of that name, or else in the first file.
     * @param {number} number
     * @param {string} [name]
     */
    lineOf(number, name = '') {
        const isNamed = (/** @type {{name: string}} */ file) =>
            file.name.toLowerCase() === name.toLowerCase();
        return number + (this.files.find(isNamed)?.before ?? 0);
    }

    /**
     * "line 4", or "part.py:4" if there are several files; a search takes both.
     * @param {number} line
     */
    label(line, separator = ' ') {
        const { file, number } = this.place(line);
        return this.files.length > 1 ? `${file}:${number}` : `line${separator}${number}`;
    }

    /**
     * @param {number} line
     * @returns {Bookmark}
     */
    bookmark(line) {
        const around = Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, i) =>
            this.text(line + i - NEIGHBOURS).trim(),
        );
        return { ...this.place(line), around };
    }

    /**
     * The line that is most like a bookmarked one; of several, the nearest to where that was.
     * @param {Bookmark} bookmark
     */
    find({ file, number, around }) {
        const { before = 0, lines = 0 } = this.files.find(({ name }) => name === file) ?? {};
        const old = before + number;
        const texts = this.lines().map((text) => text.trim());
        // The line's own text counts for more than all its neighbours on one side.
        const weights = around.map((text, i) => (i === NEIGHBOURS && text ? NEIGHBOURS + 1 : 1));
        let best = { line: old, likeness: 0 };
        for (let line = before + 1; line <= before + lines; line++) {
            let likeness = 0;
            for (let i = 0; i < around.length; i++)
                if (around[i] === (texts[line - 1 + i - NEIGHBOURS] ?? '')) likeness += weights[i];
            const isNearer = Math.abs(line - old) < Math.abs(best.line - old);
            if (likeness > best.likeness || (likeness === best.likeness && isNearer))
                best = { line, likeness };
        }
        return best.line;
    }
}
