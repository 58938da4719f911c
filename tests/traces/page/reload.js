// `vliw view` while its files are edited.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PATIENCE_MS } from '../browser.js';
import {
    VLIW,
    allowed,
    browser,
    chosen,
    click,
    clickOn,
    folder,
    inPage,
    isInPanelView,
    page,
    pageTest,
    press,
    search,
    text,
    view,
    write,
} from './driver.js';
import { COUNTER, ON_MEMORY, SCALAR_WALK, SCALE_SOURCE, SMALL_SHAPE, SQUARES } from './programs.js';

/** Waits, through any reloads, until an element is visible and its text matches. */
async function shows(selector, pattern, tab = page) {
    const read = (wanted) => {
        const isReady = document.readyState === 'complete';
        const element = document.querySelector(wanted);
        return isReady && element?.checkVisibility() ? element.innerText.replace(/\s+/g, ' ') : '';
    };
    const nextLook = () => new Promise(requestAnimationFrame);
    for (const deadline = Date.now() + PATIENCE_MS; ;) {
        // Both fail if the page reloads meanwhile.
        const found = await tab.evaluate(read, selector).catch(() => '');
        if (pattern.test(found)) return;
        assert.ok(Date.now() < deadline, `${selector} has “${found}”, and not ${pattern}`);
        await tab.evaluate(nextLook).catch(() => {});
    }
}

async function serve(context, args, link = '') {
    const server = spawn(VLIW, ['view', ...args, '--no-open'], {
        cwd: folder,
        stdio: ['ignore', 'pipe', 'ignore'],
    });
    context.after(async () => {
        await page.goto('about:blank');
        server.kill();
    });
    const url = String(await once(server.stdout, 'data')).trim();
    allowed.add(url).add(`${url}status`);
    await page.goto(url + link);
    return { url, server };
}

/** The counter with a load from outside memory in place of one cycle's slot. */
function faultingAt(cycle) {
    const lines = COUNTER.split('\n');
    lines[cycle + 1] = 'load load s2 count';
    return lines.join('\n');
}

const builder = (body) =>
    `class KernelBuilder:\n    def build_kernel(self, *shape):\n        ${body}\n`;
const pauses = (count) => `self.instrs = [{'flow': [('pause',)]}] * ${count}`;

pageTest('a save keeps the view, and an error shows over the last page', async (context) => {
    const { server } = await serve(context, [write('live.vasm', COUNTER), ...ON_MEMORY]);
    await shows('.score', /^1,000 /);
    await click(600, 'alu-0');
    await press(...'www');
    const [before, place] = [await view(), await text('.place')];

    write('live.vasm', COUNTER + 'alu frobnicate\n');
    await shows('#notice', /live.vasm:1002/);
    assert.match(await text('header'), /^1,000 cycles live.vasm ✗ does not build on memory/);

    write('live.vasm', COUNTER.replaceAll('+', '^') + 'flow halt\n');
    await shows('.score', /^1,001 /);
    assert.equal(await text('code.slot'), '^ count, count, s1');
    assert.equal(await text('.place'), place);
    assert.ok(Math.abs((await view()).to - before.to) < 0.01);
    assert.equal(await inPage(() => document.getElementById('notice').hidden), true);

    server.kill();
    await shows('#notice', /has stopped/);
});

pageTest('each new fault is shown, and the reader’s own place outlasts it', async (context) => {
    await serve(
        context,
        [write('faults.vasm', COUNTER), ...ON_MEMORY],
        '#zoom=900-950&tab=scratch',
    );
    await shows('.score', /^1,000 /);
    for (const cycle of [100, 300]) {
        write('faults.vasm', faultingAt(cycle));
        await shows('.report', new RegExp(`^Fault at cycle ${cycle},`));
        const { cursor, event, zoom } = await chosen();
        assert.deepEqual([cursor, event, zoom.to], [cycle, cycle, cycle + 1]);
        assert.ok(await isInPanelView('.report'));

        write('faults.vasm', COUNTER);
        await shows('.score', /^1,000 /);
        const after = await chosen();
        assert.deepEqual(
            [after.zoom, after.cursor, after.tab],
            [{ from: 900, to: 950 }, -1, 'scratch'],
        );
    }
});

pageTest('a reader who is looking into a fault is moved only by another', async (context) => {
    await serve(context, [write('looked.vasm', faultingAt(100)), ...ON_MEMORY]);
    await shows('.report', /cycle 100,/);
    await press(...'kkk');
    write('looked.vasm', faultingAt(100).replace('const s1 1', 'const s1 1 @ "start"'));
    await shows('#legend', /start/);
    assert.match(await text('.place'), /^cycle 97 /);
    write('looked.vasm', faultingAt(300));
    await shows('.report', /cycle 300,/);
    assert.equal((await chosen()).cursor, 300);
});

pageTest('the Source tab keeps its scroll and its line as lines are inserted', async (context) => {
    const notes = (name, count) =>
        Array.from({ length: count }, (_, i) => `// ${name} ${i}\n`).join('');
    const source = notes('above', 250) + SCALE_SOURCE + notes('below', 100);
    const heightOfCurrent = () =>
        inPage(() => document.querySelector('.current').getBoundingClientRect().y);
    await serve(context, [write('notes.vk', source)], '#tab=source');
    await shows('.source', /above 0/);
    await search('line:258');
    await inPage(() => document.getElementById('panel').scrollBy(0, 123));
    const before = await heightOfCurrent();

    write('notes.vk', notes('new', 7) + source);
    await shows('.source .current', / 265 result\[0:8\] = scaled/);
    assert.equal((await chosen()).query, 'line:265');
    assert.ok(Math.abs((await heightOfCurrent()) - before) < 2);
});

pageTest(
    'a builder that never ends loses its tick, and the next save replaces it',
    async (context) => {
        await serve(context, [write('stuck.py', SCALAR_WALK), ...SMALL_SHAPE]);
        await shows('.verdict', /✓/);
        write('stuck.py', builder('while True: pass'));
        await shows('.identity', /building…/);
        assert.doesNotMatch(await text('header'), /✓/);
        write('stuck.py', builder(pauses(3)));
        await shows('header', /^3 cycles stuck.py ✗ wrong/);
    },
);

pageTest('a builder’s error comes before its prints, in a box that closes', async (context) => {
    const noisy = builder('[print("line", i) for i in range(60)]; raise ValueError("no luck")');
    await serve(context, [write('noisy.py', noisy), ...ON_MEMORY]);
    await shows('#notice .reason', /ValueError: no luck/);
    assert.equal(await text('header'), 'noisy.py ✗ does not build');
    const looks = await inPage(() => {
        const { scrollTop, scrollHeight, clientHeight } = document.querySelector('.output');
        const { borderTopStyle } = getComputedStyle(document.getElementById('notice'));
        return [scrollTop + clientHeight + 1 >= scrollHeight, borderTopStyle];
    });
    assert.deepEqual(
        looks,
        [true, 'solid'],
        'the traceback is in view, and the page has its style',
    );
    const isOpen = () => inPage(() => !document.getElementById('notice').hidden);
    await clickOn('#notice button');
    assert.equal(await isOpen(), false);
    await clickOn('.status');
    assert.equal(await isOpen(), true);
    await press('Escape');
    assert.equal(await isOpen(), false);
    write('noisy.py', builder(pauses(3)));
    await shows('.score', /^3 /);
});

pageTest('a module in a subfolder is followed', async (context) => {
    write('parts/deep/count.py', 'COUNT = 3\n');
    const main = 'from parts.deep.count import COUNT\n' + builder(pauses('COUNT'));
    await serve(context, [write('imports.py', main), ...ON_MEMORY]);
    await shows('.score', /^3 /);
    write('parts/deep/count.py', 'COUNT = 4\n');
    await shows('.score', /^4 /);
});

pageTest('a save reaches every one of many tabs', async (context) => {
    const { url } = await serve(context, [write('tabs.vasm', 'flow pause\n'), ...ON_MEMORY]);
    const tabs = [];
    // A browser has six connections to a server.
    while (tabs.length < 6) {
        tabs.push(await browser.newPage());
        await tabs.at(-1).goto(url);
    }
    write('tabs.vasm', 'flow pause\nflow pause\n');
    for (const tab of [...tabs, page]) {
        await tab.bringToFront();
        await shows('.score', /^2 /, tab);
        if (tab !== page) await tab.close();
    }
});

pageTest(
    'a kernel that is wrong on other inputs gets no tick, and one is shown',
    async (context) => {
        // On this seed the only walker misses the last leaf, which an early wrap cuts off.
        const shape = ['--height', '3', '--rounds', '4', '--batch', '1', '--seed', '1'];
        await serve(context, [write('wrap.py', SCALAR_WALK), ...shape]);
        await shows('header', /✓ correct .* seed 1 · (proved|right on [\d,]+ inputs)/);
        write('wrap.py', SCALAR_WALK.replace('INDEX, k(nodes))', 'INDEX, k(nodes - 1))'));
        await shows('header', /✗ wrong result/);
        assert.match(
            await text('#panel'),
            /^It is right with seed 1, but not with .* Wrong in values/,
        );
    },
);

pageTest('the selected slot stays selected as slots are inserted before it', async (context) => {
    await serve(context, [write('moving.vasm', SQUARES), ...ON_MEMORY], '#cursor=3&slot=store-0');
    for (const pauseCount of [1, 2]) {
        await shows('.score', new RegExp(`^${5 + pauseCount} `));
        write('moving.vasm', 'flow pause\n'.repeat(pauseCount) + SQUARES);
        await shows('.score', new RegExp(`^${6 + pauseCount} `));
        assert.equal((await chosen()).cursor, 3 + pauseCount);
    }
});
