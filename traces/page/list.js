// A list of any length, whose rows are made as they are scrolled near.
import { el, fill } from './dom.js';

const CHUNK_ROWS = 100;
/** How far beyond the panel's edges rows are made, so that the Tab key always has a next one. */
const LOOK_AHEAD = '400px';

export class LazyList extends HTMLElement {
    /**
     * @param {number} count
     * @param {number} rowHeight A guess in pixels, for rows that have yet to be made.
     * @param {(row: number) => HTMLElement} makeRow
     */
    constructor(count, rowHeight, makeRow) {
        super();
        this.count = count;
        this.makeRow = makeRow;
        this.chunks = Array.from({ length: Math.ceil(count / CHUNK_ROWS) }, (_, chunk) =>
            el('div', [], { style: `height: ${this.rowsIn(chunk) * rowHeight}px` }),
        );
        /** @type {IntersectionObserver | undefined} */
        this.observer = undefined;
        fill(this, this.chunks);
        this.makeChunk(0);
    }

    connectedCallback() {
        this.observer = new IntersectionObserver(
            (sightings) => {
                for (const { isIntersecting, target } of sightings)
                    if (isIntersecting) this.makeChunk(this.chunks.findIndex((c) => c === target));
            },
            { root: this.closest('#panel'), rootMargin: LOOK_AHEAD },
        );
        for (const chunk of this.chunks) this.observer.observe(chunk);
    }

    disconnectedCallback() {
        this.observer?.disconnect();
    }

    /**
     * @private
     * @param {number} chunk
     */
    rowsIn(chunk) {
        return Math.min(this.count - chunk * CHUNK_ROWS, CHUNK_ROWS);
    }

    /**
     * @private
     * @param {number} chunk
     */
    makeChunk(chunk) {
        const element = this.chunks[chunk];
        if (!element || element.firstChild) return;
        const make = (/** @type {unknown} */ _, /** @type {number} */ i) =>
            this.makeRow(chunk * CHUNK_ROWS + i);
        fill(element, Array.from({ length: this.rowsIn(chunk) }, make));
        element.style.height = '';
    }

    /**
     * A row, or the last one, with its neighbours made too.
     * @param {number} row
     */
    row(row) {
        row = Math.min(row, this.count - 1);
        const chunk = Math.floor(row / CHUNK_ROWS);
        for (const near of [chunk - 1, chunk, chunk + 1]) this.makeChunk(near);
        return this.chunks[chunk]?.children[row % CHUNK_ROWS];
    }

    /**
     * The row at a height on the screen, or -1 if the list starts below that.
     * @param {number} y
     */
    rowAt(y) {
        if (this.getBoundingClientRect().top > y) return -1;
        const reaches = (/** @type {Element} */ part) => part.getBoundingClientRect().bottom > y;
        const chunk = this.chunks.findIndex(reaches);
        if (chunk < 0) return -1;
        this.makeChunk(chunk);
        return (
            chunk * CHUNK_ROWS + Math.max([...this.chunks[chunk].children].findIndex(reaches), 0)
        );
    }
}

customElements.define('lazy-list', LazyList);
