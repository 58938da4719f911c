// Doing without the mouse.
import assert from 'node:assert/strict';
import {
    SMALL_WINDOW,
    chosen,
    focusName,
    inPage,
    open,
    page,
    pageTest,
    press,
    search,
    text,
    view,
} from './driver.js';
import { counter, squares } from './programs.js';

const scrolled = () => inPage(() => document.getElementById('panel').scrollTop);

pageTest('keys zoom and pan, and Home and End go to the ends', async () => {
    await open(counter);
    await press(...'wwdd');
    const { from, to } = await view();
    assert.deepEqual([from, to].map(Math.round), [456, 900]);
    await press('End');
    assert.deepEqual([(await chosen()).cursor, (await view()).to], [999, 1000]);
    await press('Home');
    assert.deepEqual([(await chosen()).cursor, (await view()).from], [0, 0]);
});

pageTest('zoom closes in on the selected cycle', async () => {
    await open(counter);
    await press(...'..', ...'w'.repeat(16));
    assert.deepEqual(await view(), { from: 0, to: 4 });
    await open(counter, { link: '#cursor=900' });
    await press('z');
    assert.deepEqual(await view(), { from: 888.5, to: 912.5 });
    await press('a', 'w');
    assert.deepEqual(await view(), { from: 892.5, to: 908.5 });
});

pageTest('stepping and search start from the view', async () => {
    await open(counter, { link: '#zoom=500-520&query=op:%2B' });
    for (const [key, cycle] of Object.entries({
        '.': 500,
        ',': 519,
        j: 500,
        k: 519,
        n: 500,
        N: 519,
    })) {
        // A selection that is out of view does not count.
        await inPage(() => viewer.state.select(0, 3));
        await press(key);
        assert.equal((await chosen()).cursor, cycle, key);
    }
    await press(',', ',', 'n');
    assert.match(await text('.place'), /^cycle 517 /);
});

pageTest('keys select a range', async () => {
    await open(counter, { link: '#zoom=500-580' });
    await press('r');
    assert.match(await text('#panel'), /^Cycles 500 to 579 /);
    await press('Escape', '.', '.', '>', '>', '>', '<');
    assert.match(await text('#panel'), /^Cycles 501 to 503 /);
    await press('Shift+ArrowLeft', 'Shift+ArrowLeft');
    assert.match(await text('#panel'), /^Cycles 499 to 501 /);
    await press('Shift+End', 'z');
    assert.deepEqual(await view(), { from: 501, to: 1000 });
});

pageTest(
    'keys change the tab and scroll the panel',
    async () => {
        await open(counter, { link: '#cursor=0&slot=load-0' });
        await press('v');
        assert.match(await text('#panel'), /^const s1, 1 /);
        await press('PageDown');
        const paged = await scrolled();
        assert.ok(paged > 300);
        await press('p', 'ArrowDown');
        assert.ok((await scrolled()) > paged);
        await press('Home');
        assert.equal(await scrolled(), 0);
        assert.deepEqual(await view(), { from: 0, to: 1000 });
        await press('p', 'ArrowUp');
        assert.notEqual((await chosen()).zoom, null);
    },
    SMALL_WINDOW,
);

pageTest('following a link keeps the focus, and there is a way back', async () => {
    await open(squares, { link: '#cursor=0&slot=load-0&tab=slot' });
    const reached = (slot) =>
        page.waitForFunction(
            (wanted) => document.querySelector('code.slot').innerText === wanted,
            {},
            slot,
        );
    await press('p');
    while ((await focusName()) !== 'consumers-1') await press('Tab');
    await press('Enter');
    assert.equal(await text('code.slot'), 'vstore back, late');
    assert.equal(await focusName(), 'consumers-0');
    await press('Enter');
    assert.match(await text('code.slot'), /^load /);
    await press('Backspace');
    await reached('vstore back, late');
    await inPage(() => history.back());
    await reached('const back, 8');
    assert.equal(await focusName(), 'consumers-1');
    await press('b');
    assert.equal(await text('code.slot'), 'const back, 8', 'the way back never leaves the page');
});

pageTest('Enter steps through the matches, and Esc ends the search', async () => {
    await open(squares);
    await search('vstore');
    const stops = [];
    for (const key of ['Enter', 'Enter', 'Enter', 'Shift+Enter']) {
        await press(key);
        stops.push((await text('code.slot')).split(' ').pop());
    }
    assert.deepEqual(stops, ['early', 'late', 'early', 'late']);
    await press('Escape');
    assert.deepEqual([(await chosen()).query, await text('#found')], ['', '']);
});

pageTest('help opens and closes', async () => {
    await open(squares);
    await press('?');
    assert.match(await text('dialog[open]'), /Reading the page .* idle ones are left blank/);
    await press('Escape');
    assert.equal(await text('dialog[open]'), undefined);
});
