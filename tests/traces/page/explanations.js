// That what the page says of a run is true.
import assert from 'node:assert/strict';
import {
    SMALL_WINDOW,
    chosen,
    clickOn,
    drawnText,
    inPage,
    open,
    pageTest,
    search,
    text,
    write,
} from './driver.js';
import { COUNTER, ON_MEMORY, SQUARES, STALLING, counter, scalarWalk, squares } from './programs.js';

pageTest('a range says why its slots were idle', async () => {
    // The one alu slot could have run in any of these cycles, and after cycle 2 valu is done.
    await open(squares, { link: '#tab=range&range=1-4' });
    assert.equal(
        await text('table'),
        'used work ready nothing ready no work left ' +
            'alu 0 3 0 33 valu 2 0 5 11 load 1 0 5 0 store 2 0 3 1 flow 0 0 3 0',
    );
    const loop = `${SQUARES}flow jump next\nnext: alu + s5 s6 s7\n`;
    await open([write('loop.vasm', loop), ...ON_MEMORY, ...STALLING], { link: '#tab=range' });
    const stall = await inPage(() => viewer.state.trace.stalls[0]);
    await inPage((from) => viewer.state.set({ range: { from, to: from + 1 } }), stall);
    assert.equal(await text('table'), 'fetch stall alu 12 valu 6 load 2 store 2 flow 1');
    assert.doesNotMatch(await text('#panel'), /packing|inputs/i);
});

pageTest('a word that still holds its first zero is live until it is read', async () => {
    const pale = () =>
        inPage(() => [...document.querySelectorAll('.dead')].map(({ name }) => name));
    await open(squares, { link: '#tab=scratch&cursor=2&query=front' });
    assert.deepEqual(await pale(), []);
    await inPage(() => viewer.state.set({ cursor: 3 }));
    assert.deepEqual(await pale(), ['front 0']);
    await open([...squares, '--from', '4'], { link: '#tab=scratch&cursor=4' });
    assert.match(await text('lazy-list'), /^front \? back 8 .* early \? /);
});

/** Each loop takes 600,000 cycles, so the second lies beyond what a page holds. */
const TWO_LOOPS = `load const s1 1
load const s0 300000
first: alu - s0 s0 s1 @ "first"
flow cond_jump s0 first @ "first"
load const s0 2100000
second: alu - s0 s0 s1 @ "second"
flow cond_jump s0 second @ "second"
`;

pageTest('the figures of a run longer than the page are of the whole run', async () => {
    await open([write('long.vasm', TWO_LOOPS), ...ON_MEMORY]);
    assert.match(await text('header'), /^4,800,003 cycles .* 2,400,000 of the 4,800,003 cycles/);
    assert.match(
        await text('#panel'),
        /shows 524,288 cycles .* flow 2,400,000 .* second 4,200,000 /,
    );
    await clickOn('#tabs [name=source]');
    assert.match(await text('.source'), / 300,000 3 first: .* 2,100,000 6 second: /);
});

pageTest('an endless loop opens at the jump that keeps it going', async () => {
    const endless = COUNTER + 'again: alu + count count s1\nflow jump again\n';
    await open([write('endless.vasm', endless), ...ON_MEMORY, '--max-cycles', '5000000'], {
        status: 1,
    });
    assert.match(await text('.report'), /still running/);
    await clickOn('#tabs [name=slot]');
    assert.match(await text('#panel'), /^jump 1000 cycle 4,999,999 /);
});

pageTest('a slot that does not fit its bundle, or makes no sense, can be selected', async () => {
    const faults = {
        '- s1, s2, s3 cycle 0 · pc 0 · alu-12': {
            alu: [...Array(12).fill(['+', 0, 0, 0]), ['-', 1, 2, 3]],
        },
        '["frob",1] cycle 0 · pc 0 · valu-0': { valu: [['frob', 1]] },
        '+ s0, s9999, s1 cycle 0 · pc 0 · alu-0': { alu: [['+', 0, 9999, 1]] },
    };
    for (const [slot, bundle] of Object.entries(faults)) {
        await open([write('bad.json', JSON.stringify([bundle])), ...ON_MEMORY], { status: 1 });
        await clickOn('.report button');
        assert.equal(
            `${await text('code.slot')} ${await text('.place')}`.replace(/, 1\]/, ',1]'),
            slot,
        );
    }
});

pageTest('a comparison names its strips, and sets the figures side by side', async () => {
    await open([write('slower.vasm', 'flow pause @ "wait"\n'.repeat(4) + SQUARES), ...squares]);
    const labels = await drawnText('overview');
    assert.deepEqual(
        labels.filter((label) => label.endsWith('.vasm')),
        ['slower.vasm', 'squares.vasm'],
    );
    assert.match(
        await text('#panel'),
        /slower.vasm squares.vasm this run 10 6 .*flow 5 1 .* wait 4 set up 1 1 /,
    );
});

pageTest(
    'a crash is no saving, and long headlines do not overprint',
    async () => {
        const name = 'a_kernel_with_a_very_long_name_that_says_all_about_it';
        const crash = write(`${name}_too.vasm`, 'load const s0 99\nload load s1 s0\n');
        await open([write(`${name}.vasm`, COUNTER), crash, ...ON_MEMORY], { status: 1 });
        assert.doesNotMatch(await text('header'), /fewer/);
        assert.equal((await chosen()).kernel, 1);
        const overlaps = await inPage(() => {
            const parts = [...document.querySelectorAll('.score > *, .identity > *, .bottleneck')];
            const boxes = parts.map((part) => {
                const range = new Range();
                range.selectNodeContents(part);
                return (
                    getComputedStyle(part).overflow === 'hidden' ? part : range
                ).getBoundingClientRect();
            });
            const meet = (a, b) =>
                a.left < b.right &&
                b.left < a.right &&
                a.top + 6 < b.bottom &&
                b.top + 6 < a.bottom;
            return boxes.filter(
                (a) => a.right > innerWidth || boxes.some((b) => a !== b && meet(a, b)),
            ).length;
        });
        assert.equal(overlaps, 0);
    },
    SMALL_WINDOW,
);

pageTest('a bound above the one in bold is explained', async () => {
    const bundle = (alu) => ({
        alu: Array.from({ length: alu }, (_, i) => ['+', i, 99, 99]),
        valu: Array.from({ length: 6 }, (_, i) => ['+', 16 + 8 * i, 104, 104]),
    });
    await open([write('shared.json', JSON.stringify(Array(120).fill(bundle(11)))), ...ON_MEMORY]);
    assert.match(
        await text('#panel'),
        /valu 120 arithmetic 118 .* The bound of valu is higher, but/,
    );
    await open(counter);
    assert.doesNotMatch(await text('#panel'), /is higher/);
});

pageTest('every slot of a scalar walk is counted in its own round and stage', async () => {
    await open(scalarWalk);
    const slotsPerVisit = { input: 4, lookup: 2, hash: 19, index: 6, output: 4 };
    const wrong = await inPage((perVisit) => {
        const { count, round, purpose, kernel } = viewer.state.trace;
        const stages = Object.entries(perVisit).flatMap(([name, slots]) => Array(slots).fill(name));
        const first = count - 4 * 16 * stages.length;
        return [...round.keys()].slice(first).filter((event, i) => {
            const stage = kernel.purposes[purpose[event] - 1];
            return (
                round[event] - 1 !== Math.floor(i / stages.length / 16) ||
                stage !== stages[i % stages.length]
            );
        });
    }, slotsPerVisit);
    assert.deepEqual(wrong, []);
    assert.match(await text('#panel'), /Cycles per stage .* lookup 128 hash 1,216 index 384 /);
    assert.equal(await search('index round:0'), '96 found');
});

pageTest('a builder’s lines show what they cost', async () => {
    await open(scalarWalk, { link: '#tab=source' });
    assert.match(await text('.costliest'), /^Costliest lines 384 \d+ yield "alu", \(mix, LEFT/);
    await clickOn('.costliest button');
    // Six more make the constants that the line asks for.
    assert.equal(await text('#found'), '390 found');
    assert.match(await text('.source .current'), /^384 \d+ yield "alu", \(mix, LEFT/);
});
