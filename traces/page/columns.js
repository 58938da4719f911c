// Small tools for long columns of numbers, and for putting off work on them.

/**
 * @template T
 * @param {() => T} build
 * @returns {() => T}
 */
export function once(build) {
    /** @type {T | undefined} */
    let value;
    return () => (value ??= build());
}

/**
 * Keeps the last result, until an argument changes.
 * @template {unknown[]} A
 * @template R
 * @param {(...given: A) => R} compute
 * @returns {(...given: A) => R}
 */
export function lastResult(compute) {
    /** @type {{given: A, result: R} | undefined} */
    let last;
    return (...given) => {
        if (!last || last.given.some((argument, i) => argument !== given[i]))
            last = { given, result: compute(...given) };
        return last.result;
    };
}

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * A column with the zeros at its end put back.
 * @param {number[]} column
 * @param {number} length
 */
export function padded(column, length) {
    const entries = new Int32Array(length);
    entries.set(column);
    return entries;
}

/**
 * Replaces each number with the sum up to and including it.
 * @param {Int32Array} numbers
 */
export function accumulate(numbers) {
    for (let i = 1; i < numbers.length; i++) numbers[i] += numbers[i - 1];
    return numbers;
}

/** @param {ArrayLike<number>} numbers */
export function largest(numbers) {
    let most = 0;
    for (let i = 0; i < numbers.length; i++) if (numbers[i] > most) most = numbers[i];
    return most;
}

/**
 * Sorts the positions of `keys` by key, stably and in linear time. Those with key k are
 * `items[start[k]]` up to `items[start[k + 1]]`.
 * @param {ArrayLike<number>} keys
 * @param {number} keyCount
 */
export function bucketsOf(keys, keyCount) {
    const start = new Int32Array(keyCount + 1);
    for (let i = 0; i < keys.length; i++) start[keys[i] + 1]++;
    const next = accumulate(start).slice();
    const items = new Int32Array(keys.length);
    for (let i = 0; i < keys.length; i++) items[next[keys[i]]++] = i;
    return { start, items };
}

/**
 * The first position in [low, high) that passes `test`, which must fail and then pass, or `high`.
 * @param {number} low
 * @param {number} high
 * @param {(position: number) => boolean} test
 */
export function bisect(low, high, test) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (test(middle)) high = middle;
        else low = middle + 1;
    }
    return low;
}
