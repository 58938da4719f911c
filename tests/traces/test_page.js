// The viewer in a real browser, driven by mouse and keyboard. VLIW names the program under test.
// Every test also fails on a console error, or on a request for anything but the page.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { LAPTOP, launch, painted } from './browser.js';

const VLIW = resolve(process.env.VLIW ?? 'build/tools/vliw');
const SQUARES = readFileSync(new URL('squares.vasm', import.meta.url), 'utf8');
const ON_MEMORY = ['--memory', 'memory.json'];

const folder = mkdtempSync(join(tmpdir(), 'vliw-test-'));
const browser = await launch();
const page = await browser.newPage({ viewport: LAPTOP });
let allowedRequests = [];
const complaints = [];
page.on('pageerror', (error) => complaints.push(error.stack));
page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
page.on('request', (request) => {
    const url = request.url().split('#')[0];
    if (!allowedRequests.includes(url)) complaints.push(`asked for ${url}`);
});
after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
});

function write(name, content) {
    writeFileSync(join(folder, name), content);
    return name;
}

function vliw(args, status = 0) {
    const result = spawnSync(VLIW, args, { cwd: folder, encoding: 'utf8' });
    assert.equal(result.status, status, result.stdout + result.stderr);
}

let pageCount = 0;

/** Writes a page with `vliw trace`, and opens it. */
async function open(args, { status = 0, link = '' } = {}) {
    const name = `page${++pageCount}.html`;
    vliw(['trace', ...args, '-o', name], status);
    allowedRequests = [pathToFileURL(join(folder, name)).href];
    await page.goto(allowedRequests[0] + link);
    await painted(page);
}

function pageTest(name, body) {
    test(name, async (context) => {
        complaints.length = 0;
        await body(context);
        await nextFrame();
        assert.deepEqual(complaints, []);
    });
}

const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame));

async function text(selector) {
    await nextFrame();
    return (await page.innerText(selector)).replace(/\s+/g, ' ').trim();
}

async function view() {
    await nextFrame();
    return page.evaluate(() => viewer.state.view);
}

/** Where on the screen a slot such as "load-1" is drawn, and the colour just inside its corner. */
async function cell(cycle, slot, kernel = 0) {
    await nextFrame();
    const locate = (wanted) => {
        const { surface, bands } = viewer.timeline;
        const grid = bands.find((band) => band.kernel === wanted.kernel);
        const isWanted = (event) => grid.trace.slotName(event) === wanted.slot;
        const { x, y } = grid.centre(grid.trace.eventsAt(wanted.cycle).find(isWanted));
        const corner = [x - surface.cycleWidth / 2 + 3, y - grid.rowHeight / 2 + 2];
        const { left, top } = surface.canvas.getBoundingClientRect();
        const rgb = [...surface.context.getImageData(...corner, 1, 1).data].slice(0, 3);
        return { x: left + x, y: top + y, rgb };
    };
    return page.evaluate(locate, { cycle, slot, kernel });
}

async function click(...place) {
    const { x, y } = await cell(...place);
    await page.mouse.click(x, y);
}

async function drag(from, to) {
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(to.x, to.y, { steps: 2 });
    await page.mouse.up();
}

async function search(query) {
    await page.fill('#search', query);
    return text('#found');
}

write('memory.json', JSON.stringify([...Array(16).keys()]));
const squares = [write('squares.vasm', SQUARES), ...ON_MEMORY];
const COUNTER = '.scratch count 0\nload const s1 1\n' + 'alu + count count s1\n'.repeat(999);
const counter = [write('counter.vasm', COUNTER), ...ON_MEMORY];

pageTest('the summary gives cycles, bottleneck, bounds and stages', async () => {
    await open(squares);
    assert.match(await text('header'), /^6 cycles squares.vasm not checked .* critical path/);
    assert.match(await text('#panel'), /this run 6 critical path 5 load 2 /);
    assert.match(await text('#panel'), /Cycles per stage set up 1 read 1 square 1 write 2 /);
});

pageTest('mouse and keyboard zoom and pan', async () => {
    await open(counter);
    const middle = await cell(500, 'alu-0');
    await page.mouse.move(middle.x, middle.y);
    await page.mouse.wheel(0, -200);
    await page.waitForFunction(() => viewer.state.chosen.zoom);
    const zoomed = await view();
    assert.ok(zoomed.from > 200 && zoomed.to < 800);
    assert.ok(Math.abs((await cell(500, 'alu-0')).x - middle.x) < 2, 'it zooms about the pointer');

    await drag(middle, { ...middle, x: middle.x - 100 });
    assert.ok(Math.abs((await cell(500, 'alu-0')).x - (middle.x - 100)) < 2, 'it follows a drag');

    await page.keyboard.press('0');
    assert.deepEqual(await view(), { from: 0, to: 1000 });
    for (const key of 'wwdd') await page.keyboard.press(key);
    const { from, to } = await view();
    assert.deepEqual([from, to].map(Math.round), [456, 900]);

    await page.keyboard.press('0');
    const strip = { y: (await page.locator('#overview').boundingBox()).y + 20 };
    await drag({ ...(await cell(100, 'alu-0')), ...strip }, { ...middle, ...strip });
    assert.ok(Math.abs((await view()).from - 100) < 2 && Math.abs((await view()).to - 500) < 2);
});

pageTest('a slot shows its values, and its dependencies can be followed', async () => {
    await open(squares);
    await click(2, 'valu-0');
    await page.click('text=show decimal');
    assert.equal(await text('code.slot'), '* late, late, late');
    assert.match(await text('#panel'), /square · group 1 · round 1/);
    assert.match(await text('#panel'), /Reads late 8 9 10 11 12 13 14 15 .* late 64 81 100 /);
    await page.click('.consumers button');
    assert.equal(await text('code.slot'), 'vstore back, late');
    assert.match(await text('#panel'), /memory\[8\] 64 81 /);
    await page.keyboard.press(']');
    assert.equal(await text('.producers'), 'Producers 3 vstore back, late 0 const back, 8');
    await page.keyboard.press('[');
    assert.equal(await text('code.slot'), 'vstore back, late');
});

pageTest('users’ text stays text', async () => {
    await open(squares);
    await click(4, 'load-0');
    assert.equal(await text('code.slot'), 'load </script>", back');
    await page.click('#colours [name=purpose]');
    assert.match(await text('#legend'), /<b>&check/);
    assert.equal(await search('</script>'), '2 found');
});

pageTest('colours follow the mode, and fade off the critical path', async () => {
    await open(squares);
    const colour = async (...place) => (await cell(...place)).rgb.join();
    await page.click('#colours [name=group]');
    assert.equal(await colour(1, 'load-0'), await colour(2, 'valu-0'));
    assert.notEqual(await colour(1, 'valu-0'), await colour(2, 'valu-0'));
    await page.click('#colours [name=operation]');
    assert.equal(await colour(1, 'valu-0'), '230,159,0');
    await page.keyboard.press('c');
    assert.equal(await colour(2, 'valu-0'), '230,159,0');
    assert.notEqual(await colour(1, 'valu-0'), '230,159,0');
});

pageTest('search finds slots and steps through them', async () => {
    await open(squares);
    const counts = {
        EARLY: 3,
        'name:back': 5,
        'op:vload': 2,
        'engine:load': 4,
        'group:1 round:1-2': 2,
        'purpose:"set up"': 2,
        'value:0xe1': 2,
        'scratch:20': 3,
        s3: 1,
        'cycle:4': 2,
        nothing: 0,
    };
    for (const [query, count] of Object.entries(counts)) {
        assert.equal(await search(query), `${count} found`, query);
    }
    await search('vstore');
    const stops = [];
    for (const key of ['Enter', 'Enter', 'Enter', 'Shift+Enter']) {
        await page.keyboard.press(key);
        stops.push((await text('code.slot')).split(' ').pop());
    }
    assert.deepEqual(stops, ['early', 'late', 'early', 'late']);
});

pageTest('a range tells idle slots that had work ready from those that had none', async () => {
    await open(squares);
    await page.keyboard.down('Shift');
    await drag(await cell(1, 'valu-0'), await cell(3, 'store-0'));
    await page.keyboard.up('Shift');
    // The one alu slot could have run in any of these cycles; nothing else waited.
    assert.match(await text('#panel'), /^Cycles 1 to 3 .* valu 11% /);
    assert.match(await text('table'), /alu 0 3 33 valu 2 0 16 load 1 0 5 store 2 0 4 flow 0 0 3$/);
});

pageTest('scratch shows its contents at a cycle, and each word’s life', async () => {
    await open(squares, { link: '#tab=scratch&cursor=1&decimal=true&lanes=scratch' });
    assert.match(await text('#panel'), /back 8 .* early 0 1 2 3 4 5 6 7 late 0 0 /);
    await page.keyboard.press('.');
    assert.match(await text('#panel'), /early 0 1 4 9 16 25 36 49 late 8 9 /);
    const { top, height } = await page.evaluate(() => viewer.timeline.bands[1].strip);
    const y = (await page.locator('#timeline').boundingBox()).y + top + (height * 10.5) / 24;
    await page.mouse.move((await cell(2, 'valu-0')).x, y);
    assert.match(await text('#tip'), /^\* early, early, early .* early\[2\] · 18 words live$/);
    await page.mouse.move((await cell(4, 'alu-0')).x, y);
    assert.match(await text('#tip'), /^cycle 4 early\[2\]/);
});

pageTest('a link brings back the view, and a damaged one is ignored', async () => {
    await open(counter);
    await click(700, 'alu-0');
    for (const key of 'wwwt') await page.keyboard.press(key);
    const [before, slot] = [await view(), await text('#panel')];
    await page.waitForURL(/theme=dark/);
    await open(counter, { link: new URL(page.url()).hash });
    assert.ok(Math.abs((await view()).from - before.from) < 0.01);
    assert.equal(await text('#panel'), slot);
    assert.equal(await page.getAttribute('html', 'data-theme'), 'dark');

    await open(counter, {
        link: '#zoom=9-x&kernel=7&cursor=1e9&colour=group&tab=y&range=5-Infinity',
    });
    assert.deepEqual(await view(), { from: 0, to: 1000 });
    assert.match(await text('#panel'), /^Lower bounds/);
});

pageTest('help opens and closes', async () => {
    await open(squares);
    await page.keyboard.press('?');
    assert.match(await text('dialog[open]'), /Reading the page/);
    await page.keyboard.press('Escape');
    assert.equal(await page.isVisible('dialog'), false);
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

pageTest('a faulting kernel opens at the fault', async () => {
    await open([write('bad.vasm', COUNTER + 'load load s2 count\n'), ...ON_MEMORY], { status: 1 });
    assert.match(await text('header'), /✗ fault .*cycle 1000/);
    assert.deepEqual(await view(), { from: 973, to: 1001 });
    assert.match(await text('.report'), /\+ count, count, s1/);
});

/** A small generated tree walk as JSON, which keeps none of the generator's tags. */
function foreignWalk() {
    const shape = ['--height', '2', '--rounds', '3', '--batch', '16'];
    vliw(['gen', ...shape, '--effort', '1', '-o', 'walk.json']);
    return ['walk.json', ...shape, '--seed', '1'];
}

pageTest(
    'a foreign tree walk gets groups and rounds, and a wrong one opens at its bug',
    async () => {
        const walk = foreignWalk();
        await open(walk);
        assert.match(await text('header'), /✓ correct contract values · height 2, 3 rounds/);
        assert.match(await text('#legend'), /^round 0 round 2/);
        assert.notEqual(await search('group:1 round:2 purpose:hash'), '0 found');
        assert.equal(await search('group:2'), '0 found');

        const bundles = JSON.parse(readFileSync(join(folder, 'walk.json'), 'utf8'));
        const isShift = ([op]) => op === '>>';
        const pc = bundles.findLastIndex(({ valu }) => valu?.some(isShift));
        bundles[pc].valu.find(isShift)[0] = '<<';
        write('walk.json', JSON.stringify(bundles));
        await open(walk, { status: 1 });
        assert.match(await text('header'), /✗ wrong result/);
        assert.equal(await page.evaluate(() => viewer.state.chosen.cursor), pc);
        await page.click('.report button:has-text("<<")');
        assert.match(await text('code.slot'), /^<< /);
    },
);

const SOURCE = `input word numbers[8];
output word result[8];

void main() {
    stage scale;
    vec scaled = numbers[0:8] * numbers[0:8]; // </script>
    stage save;
    result[0:8] = scaled;
}
`;

pageTest('a compiled kernel shows its source lines and stages', async () => {
    await open([write('scale.vk', SOURCE.replaceAll('\n', '\r\n'))]);
    assert.match(await text('#panel'), /Cycles per stage ((scale|save) \d+ ){2}/);
    await search('op:*');
    await page.keyboard.press('Enter');
    assert.equal(await text('pre.line'), SOURCE.split('\n')[5].trim());
    await page.click('#tabs [name=source]');
    assert.match(await text('.source .current'), /^\d+ 6 vec scaled/);
    await page.click('.source button:has-text("result[0:8] =")');
    await nextFrame();
    assert.equal(await page.inputValue('#search'), 'line:8');
});

pageTest('a program with no slots has a page', async () => {
    await open([write('empty.json', '[]'), ...ON_MEMORY]);
    for (const key of 'wdjc.]') await page.keyboard.press(key);
    for (const tab of ['range', 'scratch', 'slot']) await page.click(`#tabs [name=${tab}]`);
    assert.match(await text('header'), /^0 cycles/);
});

pageTest('fetch stalls are counted and marked', async () => {
    const machine = write('fetch.yaml', 'fetch: {block_bytes: 4, slot_bytes: 4}');
    await open([...squares, '--machine', machine]);
    assert.match(await text('#panel'), /this run 10 .* fetch stalls 4 /);
    const [previous, last] = [await cell(4, 'load-0'), await cell(5, 'flow-0')];
    await page.mouse.move(2 * last.x - previous.x, last.y);
    assert.equal(await text('#tip'), 'cycle 6 · fetch stall');
});

pageTest('vliw view reloads, keeps the view, and outlasts an error', async (context) => {
    const args = ['view', write('live.vasm', COUNTER), ...ON_MEMORY, '--no-open'];
    const server = spawn(VLIW, args, { cwd: folder, stdio: ['ignore', 'pipe', 'ignore'] });
    context.after(async () => {
        await page.goto('about:blank');
        server.kill();
    });
    const url = String(await once(server.stdout, 'data')).trim();
    allowedRequests = [url, `${url}events`];
    await page.goto(url);
    await painted(page);
    await click(600, 'alu-0');
    for (const key of 'www') await page.keyboard.press(key);
    const [before, place] = [await view(), await text('.place')];

    write('live.vasm', COUNTER + 'alu frobnicate\n');
    await page.waitForSelector('#notice:has-text("live.vasm:1002")');
    assert.match(await text('header'), /^1,000 cycles/);

    write('live.vasm', COUNTER.replaceAll('+', '^') + 'flow halt\n');
    await page.waitForSelector('.score:has-text("1,001")');
    assert.equal(await text('code.slot'), '^ count, count, s1');
    assert.equal(await text('.place'), place);
    assert.ok(Math.abs((await view()).to - before.to) < 0.01);
    assert.equal(await page.isVisible('#notice'), false);
});
