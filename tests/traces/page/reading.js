// Reading a kernel with the mouse.
import assert from 'node:assert/strict';
import {
    SMALL_WINDOW,
    cell,
    chosen,
    click,
    clickOn,
    drag,
    drawnText,
    inPage,
    isInPanelView,
    open,
    page,
    pageTest,
    press,
    read,
    search,
    text,
    view,
    write,
} from './driver.js';
import {
    COUNTER,
    ON_MEMORY,
    SCALE_SOURCE,
    SQUARES,
    STALLING,
    counter,
    foreignWalk,
    squares,
} from './programs.js';

const topOf = (id) =>
    inPage((wanted) => document.getElementById(wanted).getBoundingClientRect().y, id);

pageTest('the summary gives cycles, bottleneck, bounds and stages', async () => {
    await open(squares);
    assert.match(await text('header'), /^6 cycles squares.vasm not checked .* critical path/);
    assert.match(await text('#panel'), /this run 6 critical path 5 load 2 /);
    assert.match(await text('#panel'), /Cycles per stage set up 1 read 1 square 1 write 2 /);
});

pageTest('the mouse zooms and pans', async () => {
    await open(counter);
    const middle = await cell(500, 'alu-0');
    await page.mouse.move(middle.x, middle.y);
    await page.mouse.wheel({ deltaY: -200 });
    await page.waitForFunction(() => viewer.state.chosen.zoom);
    const zoomed = await view();
    assert.ok(zoomed.from > 100 && zoomed.to < 900);
    assert.ok(Math.abs((await cell(500, 'alu-0')).x - middle.x) < 2, 'it zooms about the pointer');

    await drag(middle, { ...middle, x: middle.x - 100 });
    assert.ok(Math.abs((await cell(500, 'alu-0')).x - (middle.x - 100)) < 2, 'it follows a drag');

    await press('0');
    assert.deepEqual(await view(), { from: 0, to: 1000 });
    const strip = { y: (await topOf('overview')) + 20 };
    await drag({ ...(await cell(100, 'alu-0')), ...strip }, { ...middle, ...strip });
    const { from, to } = await view();
    assert.ok(Math.abs(from - 100) < 2 && Math.abs(to - 500) < 2);
});

pageTest('a slot shows its values, and its dependencies can be followed', async () => {
    await open(squares);
    await click(2, 'valu-0');
    assert.equal(await text('code.slot'), '* late, late, late');
    assert.match(await text('#panel'), /square · group 1 · round 1/);
    assert.match(await text('#panel'), /Reads late 8 9 10 11 12 13 14 15 .* late 64 81 100 /);
    await clickOn('.consumers button');
    assert.equal(await text('code.slot'), 'vstore back, late');
    assert.match(await text('#panel'), /memory\[8\] 64 81 /);
    await press(']');
    assert.equal(await text('.producers'), 'Producers 3 vstore back, late 0 const back, 8');
    assert.match(await text('#panel'), /Reads back 8 memory\[8\] 64 Writes/);
    await press('[');
    assert.equal(await text('code.slot'), 'vstore back, late');
});

pageTest('users’ text stays text', async () => {
    await open(squares);
    await click(4, 'load-0');
    assert.equal(await text('code.slot'), 'load </script>", back');
    await clickOn('#colours [name=purpose]');
    assert.match(await text('#legend'), /<b>&check/);
    assert.equal(await search('</script>'), '2 found');
});

pageTest('colours follow the mode, and fade off the critical path', async () => {
    await open(squares, { link: '#theme=light' });
    const colour = async (...place) => (await cell(...place)).rgb.join();
    await clickOn('#colours [name=group]');
    assert.equal(await colour(1, 'load-0'), await colour(2, 'valu-0'));
    assert.notEqual(await colour(1, 'valu-0'), await colour(2, 'valu-0'));
    await clickOn('#colours [name=operation]');
    assert.equal(await colour(1, 'valu-0'), '230,159,0');
    await press('c');
    assert.equal(await colour(2, 'valu-0'), '230,159,0');
    assert.notEqual(await colour(1, 'valu-0'), '230,159,0');
});

pageTest('a drag with Shift selects a range', async () => {
    await open(squares);
    await page.keyboard.down('Shift');
    await drag(await cell(1, 'valu-0'), await cell(3, 'store-0'));
    await page.keyboard.up('Shift');
    assert.match(await text('#panel'), /^Cycles 1 to 3 .* valu 11% /);
});

pageTest('scratch shows its contents at a cycle, and each word’s life', async () => {
    await open(squares, { link: '#tab=scratch&cursor=1&lanes=scratch' });
    assert.match(await text('#panel'), /back 8 .* early 0 1 2 3 4 5 6 7 late 0 0 /);
    await press('.');
    assert.match(await text('#panel'), /early 0 1 4 9 16 25 36 49 late 8 9 /);
    const { top, height } = await inPage(() => viewer.timeline.bands[1].strip);
    const y = (await topOf('timeline')) + top + (height * 10.5) / 24;
    await page.mouse.move((await cell(2, 'valu-0')).x, y);
    assert.match(await text('#tip'), /^\* early, early, early .* early\[2\] · 18 words live$/);
    await page.mouse.move((await cell(4, 'alu-0')).x, y);
    assert.match(await text('#tip'), /^cycle 4 early\[2\]/);
});

pageTest('a link brings back the view, and a damaged one is ignored', async () => {
    await open(counter, { link: '#theme=light' });
    await click(700, 'alu-0');
    await press(...'wwwt');
    const [before, slot] = [await view(), await text('#panel')];
    const link = await page.waitForFunction(
        () => /theme=dark/.test(location.hash) && location.hash,
    );
    await open(counter, { link: await link.jsonValue() });
    assert.ok(Math.abs((await view()).from - before.from) < 0.01);
    assert.equal(await text('#panel'), slot);
    assert.equal(await inPage(() => document.documentElement.dataset.theme), 'dark');

    await open(counter, {
        link: '#zoom=9-x&kernel=7&cursor=1e9&colour=group&tab=y&range=5-Infinity',
    });
    assert.deepEqual(await view(), { from: 0, to: 1000 });
    assert.match(await text('#panel'), /^Lower bounds/);
});

pageTest('two kernels share one axis', async () => {
    await open([write('slower.vasm', 'flow pause\n'.repeat(4) + SQUARES), ...squares]);
    assert.match(await text('header'), /^10 cycles slower.vasm .* 6 cycles, 4 fewer squares.vasm/);
    assert.equal((await cell(4, 'load-0', 0)).x, (await cell(4, 'load-0', 1)).x);
    await click(4, 'load-0', 0);
    assert.equal(await text('code.slot'), 'const back, 8');
    await click(4, 'load-0', 1);
    assert.match(await text('code.slot'), /^load /);
    assert.equal(await search('op:pause'), '4 + 0 found');
});

pageTest('a faulting kernel opens at the slot that faulted', async () => {
    const bad = COUNTER + '{ alu + s3 s1 s1\n load const s4 4\n load load s2 count }\n';
    await open([write('bad.vasm', bad), ...ON_MEMORY], { status: 1 });
    assert.match(await text('header'), /✗ fault .*cycle 1000/);
    assert.deepEqual(await view(), { from: 977, to: 1001 });
    assert.ok((await drawnText('timeline')).includes('load'));
    assert.match(await text('.report'), /\+ count, count, s1/);
    await click(999, 'alu-0');
    assert.equal(await text('.consumers'), 'Consumers 1,000 load s2, count');
    await click(1000, 'load-1');
    assert.match(
        await text('#panel'),
        /^load s2, count .*It faults: .*999.* alu \+ s3, s1, s1 .*Reads .*count 999 Producers 999 /,
    );
    assert.equal(await text('.dead'), undefined);
});

pageTest(
    'a foreign tree walk gets groups and rounds, and a wrong one opens at its bug',
    async () => {
        const walk = foreignWalk();
        await open(walk);
        assert.match(await text('header'), /✓ .*contract \w+ · height 2, 4 rounds/);
        assert.match(await text('#legend'), /^round 0 round 3/);
        assert.match(await search('group:1 round:2 purpose:hash'), /^[1-9]\d* found/);
        assert.equal(await search('group:2'), '0 found');

        const bundles = JSON.parse(read('walk.json'));
        const isShift = ([op]) => op === '>>';
        const pc = bundles.findLastIndex(({ valu }) => valu?.some(isShift));
        bundles[pc].valu.find(isShift)[0] = '<<';
        write('walk.json', JSON.stringify(bundles));
        await open(walk, { status: 1 });
        assert.match(await text('header'), /✗ wrong result/);
        assert.equal((await chosen()).cursor, pc);
        await clickOn('.report button', '<<');
        assert.match(await text('code.slot'), /^<< /);
    },
);

pageTest('a compiled kernel shows its source lines and stages', async () => {
    await open([write('scale.vk', SCALE_SOURCE.replaceAll('\n', '\r\n'))]);
    assert.match(await text('#panel'), /Cycles per stage ((scale|save) \d+ ){2}/);
    await search('op:*');
    await press('Enter');
    assert.equal(await text('pre.line'), SCALE_SOURCE.split('\n')[5].trim());
    await clickOn('#tabs [name=source]');
    assert.match(await text('.source .current'), /^[\d.]+ 6 vec scaled/);
    await clickOn('.source button', 'result[0:8] =');
    assert.equal((await chosen()).query, 'line:8');
});

pageTest('a long list of consumers goes on to its end', async () => {
    await open(counter, { link: '#cursor=0&slot=load-0&tab=slot' });
    assert.equal(await text('.consumers h2'), 'Consumers 999');
    await page.waitForFunction(() => {
        document.getElementById('panel').scrollBy(0, 1e6);
        return document.querySelector('[name=consumers-998]');
    });
    await clickOn('[name=consumers-998]');
    assert.match(await text('.place'), /^cycle 999 /);
    await clickOn('[name=back]');
    await page.waitForSelector('[name=consumers-998]');
    assert.ok(await isInPanelView('[name=consumers-998]'));
});

pageTest('a program with no slots has a page', async () => {
    await open([write('empty.json', '[]'), ...ON_MEMORY]);
    await press(...'wdjc.]r>', 'End');
    for (const tab of ['range', 'scratch', 'slot']) await clickOn(`#tabs [name=${tab}]`);
    assert.match(await text('header'), /^0 cycles/);
});

pageTest('fetch stalls are counted and marked', async () => {
    await open([...squares, ...STALLING]);
    assert.match(await text('#panel'), /this run 10 .* fetch stalls 4 /);
    const [previous, last] = [await cell(4, 'load-0'), await cell(5, 'flow-0')];
    await page.mouse.move(2 * last.x - previous.x, last.y);
    assert.equal(await text('#tip'), 'cycle 6 · fetch stall');
});

pageTest(
    'in a small window slots have text, for one kernel or two',
    async () => {
        await open(squares);
        assert.ok((await drawnText('timeline')).includes('* late, late, late'));
        await open([counter[0], ...squares], { link: '#kernel=1&cursor=5&slot=flow-0' });
        await press(...'zwww');
        assert.ok((await drawnText('timeline')).includes('vstore back, late'));
        assert.ok((await cell(5, 'flow-0', 1)).y < SMALL_WINDOW.height, 'the selection is in view');
    },
    SMALL_WINDOW,
);
