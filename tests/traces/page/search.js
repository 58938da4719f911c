// Search, and that it reads what the page writes.
import assert from 'node:assert/strict';
import {
    cell,
    click,
    clickOn,
    inPage,
    open,
    pageTest,
    press,
    read,
    search,
    text,
    vliw,
    write,
} from './driver.js';
import { ON_MEMORY, SCALE_SOURCE, STALLING, foreignWalk, scalarWalk, squares } from './programs.js';

async function assertCounts(counts) {
    for (const [query, count] of Object.entries(counts))
        assert.equal(await search(query), `${count} found`, query);
}

const NUMBERS = `.scratch vec 8 8
.scratch "two words, (odd)" 16
load const s0 0x7ed55d16
load const s1 16
load const s2 10
load const s70 12345678
load const s704 0x12345678
flow add_imm s3 s1 -5
flow add_imm s3 s1 -2000000
alu ^ s10 s0 s1
alu + s16 s70 s704
valu vbroadcast vec s16
alu + s4 vec s4
`;
const numbers = [write('numbers.vasm', NUMBERS), ...ON_MEMORY];

pageTest('terms find slots', async () => {
    await open(squares);
    await assertCounts({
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
        'memory:8': 3,
        'critical path': 5,
        'no round': 4,
        'Cycles 1 to 3': 5,
        'cycle 4, pc 4, alu slot 0: + s3, back, back': 1,
        'cycle:9': 0,
    });
});

pageTest('numbers are read as the page writes them', async () => {
    await open(numbers);
    await assertCounts({
        'value:7ed55d16': 1,
        '0x7ED55D16': 1,
        'value:00000010 s1': 1,
        'value:10 s2': 1,
        'value:12345678': 2,
        '-5': 1,
        'vec[2]': 2,
        xor: 1,
        'two words, (odd)': 2,
    });
    const loop =
        'load const s1 1\nload const s0 35001\nagain: alu - s0 s0 s1\nflow cond_jump s0 again';
    await open([write('loop.vasm', loop), ...ON_MEMORY, '--from', '69990']);
    await assertCounts({ 'cycle:70,000': 1, 'cycle 70,000 · pc 2 · alu-0': 1 });
});

pageTest('an unknown term says so', async () => {
    await open(squares);
    const problems = {
        'colour:red': /no term colour:.* round:/,
        'early nothing': /called “nothing”/,
        'op:frob': /no operation “frob”/,
        'round:x': /takes a number/,
        'walker:1': /only in a tree walk/,
        'constructor:1': /no term/,
    };
    for (const [query, problem] of Object.entries(problems))
        assert.match(await search(query), problem);
});

/** Runs in the page. Returns what it prints about a slot that, pasted, does not find that slot. */
function unfindable() {
    const { state } = viewer;
    const stride = Math.ceil(state.trace.count / 12);
    const lost = [];
    const tryOut = (query, event) => {
        state.set({ query });
        const { events } = state.matches[0];
        if (event < 0 ? !events.length : !events.includes(event)) lost.push(query);
    };
    const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.innerText);
    for (let event = 0; event < state.trace.count; event += stride) {
        state.set({ event, cursor: state.trace.cycle[event], tab: 'slot', decimal: event % 2 > 0 });
        viewer.draw();
        const written = state.trace.written(event).length ? texts('.words button').slice(-1) : [];
        for (const query of [...texts('code.slot, .place, .block > code'), ...written])
            tryOut(query, event);
    }
    for (const colour of ['operation', 'purpose']) {
        state.set({ colour });
        viewer.draw();
        for (const label of texts('#legend button')) tryOut(label, -1);
    }
    return lost;
}

pageTest('whatever the page prints about a slot finds that slot', async () => {
    const source = [write('scale.vk', SCALE_SOURCE)];
    for (const program of [[...squares, ...STALLING], numbers, scalarWalk, foreignWalk(), source]) {
        await open(program);
        assert.deepEqual(await inPage(unfindable), [], program[0]);
    }
    assert.match(await search('result[0:8] = scaled;'), /^[1-9]\d* found/);
});

pageTest('the page writes slots and values as the reports do', async () => {
    vliw(['trace', ...numbers, '-o', 'numbers.json']);
    const slots = JSON.parse(read('numbers.json')).traceEvents.flatMap(
        ({ args }) => args?.slot ?? [],
    );
    await open(numbers);
    for (const slot of slots) {
        await press('j');
        assert.equal(await text('code.slot'), slot);
    }
    await click(7, 'alu-0');
    assert.match(
        await text('#panel'),
        /Reads s0 0x7ED55D16 s1 16 .* vec\[2\] 0x7ED55D06 .* 0 const s0, 0x7ED55D16/,
    );
    await clickOn('[name=base]');
    assert.match(await text('#panel'), /Reads s0 2127912214 s1 16 .* 0 const s0, 2127912214/);
});

pageTest('walkers, memory and stalls can be searched for', async () => {
    await open(scalarWalk);
    await assertCounts({ 'walker:3 op:%': 4, 'walkers 3, 8-9 op:%': 12, 'values[3]': 8 });
    await search('walker:3 round:1 op:load purpose:input values');
    await press('Enter');
    assert.match(await text('#panel'), /walker 3 .* memory\[33\] · values\[3\] /);
    await open([...squares, ...STALLING]);
    await assertCounts({ stall: 1, 'fetch stall': 1 });
    await press('Enter');
    assert.match(await text('#panel'), /^trace_write .* A fetch stall of 4 cycles follows/);
});

pageTest('a search narrows the Scratch tab to the words that it names', async () => {
    await open(numbers, { link: '#tab=scratch' });
    const listed = {
        s70: 's70 0x00BC614E',
        'scratch:1-2': 's1 16 10',
        'name:vec': `vec${' 0x12F0B7C6'.repeat(8)}`,
        'vec[2]': 'vec[2] 0x12F0B7C6',
    };
    for (const [query, words] of Object.entries(listed)) {
        await search(query);
        assert.equal(await text('lazy-list'), words);
    }
});

pageTest('matches stand out in the dark theme, in the first round too', async () => {
    const luminance = ({ rgb }) => {
        const [r, g, b] = rgb.map((channel) => (channel / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    await open(squares, { link: '#theme=dark&colour=round&query=round:0' });
    assert.ok(luminance(await cell(1, 'load-0')) > 3 * luminance(await cell(3, 'store-0')));
});
