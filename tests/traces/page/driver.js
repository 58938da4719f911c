// What the browser tests share: one page, driven by mouse and keyboard, and a folder of programs.
// Every test also fails on an error in the page, or on a request for anything but the page.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { LAPTOP, PATIENCE_MS, launch, painted } from '../browser.js';

export const VLIW = resolve(process.env.VLIW ?? 'build/tools/vliw');
export const SMALL_WINDOW = { width: 1280, height: 577 };

export const folder = mkdtempSync(join(tmpdir(), 'vliw-test-'));
export const browser = await launch(process.argv[2]);
export const [page] = await browser.pages();
/** The addresses that the page may ask for. */
export const allowed = new Set(['about:blank']);

const complaints = [];
page.setDefaultTimeout(PATIENCE_MS);
page.on('pageerror', (error) => complaints.push(error.stack));
page.on('console', (message) => {
    // A page whose server has stopped keeps trying it.
    const isRefusal = message.location().url?.endsWith('/status');
    if (message.type() === 'error' && !isRefusal) complaints.push(message.text());
});
page.on('request', (request) => {
    const url = request.url().split('#')[0];
    if (!allowed.has(url) && !url.startsWith('data:')) complaints.push(`asked for ${url}`);
});
after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
});

export function pageTest(name, body, viewport = LAPTOP) {
    test(name, async (context) => {
        complaints.length = 0;
        if (page.viewport()?.height !== viewport.height) await page.setViewport(viewport);
        await body(context);
        await nextFrame();
        assert.deepEqual(complaints, []);
    });
}

export const read = (name) => readFileSync(resolve(folder, name), 'utf8');

/** A file of the project, by its path from the top. */
export const projectFile = (path) => new URL(`../../../${path}`, import.meta.url).pathname;

export function write(name, content) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
    return name;
}

export function vliw(args, status = 0) {
    const result = spawnSync(VLIW, args, { cwd: folder, encoding: 'utf8' });
    assert.equal(result.status, status, result.stdout + result.stderr);
    return result.stdout;
}

let pageCount = 0;

/** Writes a page with `vliw trace`, and opens it. */
export async function open(args, { status = 0, link = '' } = {}) {
    const name = `page${++pageCount}.html`;
    vliw(['trace', ...args, '-o', name], status);
    const url = pathToFileURL(join(folder, name)).href;
    allowed.add(url);
    await page.goto(url + link);
    assert.deepEqual(complaints, []);
    await painted(page);
}

export const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame));

/** Runs a function in the page, once that has drawn what has changed. */
export function inPage(body, ...given) {
    const call = `(${body})(...${JSON.stringify(given)})`;
    return page.evaluate(`new Promise(requestAnimationFrame).then(() => ${call})`);
}

export async function text(selector) {
    const found = await inPage((wanted) => document.querySelector(wanted)?.innerText, selector);
    return found?.replace(/\s+/g, ' ').trim();
}

export const view = () => inPage(() => viewer.state.view);
export const chosen = () => inPage(() => viewer.state.chosen);
export const focusName = () =>
    inPage(() => document.activeElement.name || document.activeElement.id);

/** Whether an element lies within the side panel's window. */
export function isInPanelView(selector) {
    return inPage((wanted) => {
        const { top } = document.querySelector(wanted).getBoundingClientRect();
        const panel = document.getElementById('panel').getBoundingClientRect();
        return top >= panel.top && top < panel.bottom;
    }, selector);
}

/** Presses keys, such as "w" or "Shift+Home". */
export async function press(...keys) {
    for (const key of keys) {
        const shifted = key.startsWith('Shift+');
        if (shifted) await page.keyboard.down('Shift');
        await page.keyboard.press(key.replace('Shift+', ''));
        if (shifted) await page.keyboard.up('Shift');
    }
}

/** Clicks the first element that has the selector and holds the text. */
export async function clickOn(selector, holding = '') {
    const locate = (wanted, part) => {
        const all = [...document.querySelectorAll(wanted)];
        const element = all.find(({ innerText }) => innerText.includes(part));
        element.scrollIntoView({ block: 'nearest' });
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    };
    await page.mouse.click(...(await inPage(locate, selector, holding)));
}

/** Where on the screen a slot such as "load-1" is drawn, and the colour just inside its corner. */
export function cell(cycle, slot, kernel = 0) {
    const locate = (wanted) => {
        const { surface, bands } = viewer.timeline;
        const grid = bands.find((band) => band.kernel === wanted.kernel);
        const { x, y } = grid.centre(grid.trace.eventAt(wanted.cycle, wanted.slot));
        const corner = [x - surface.cycleWidth / 2 + 3, y - grid.rowHeight / 2 + 2];
        const { left, top } = surface.canvas.getBoundingClientRect();
        const rgb = [...surface.context.getImageData(...corner, 1, 1).data].slice(0, 3);
        return { x: left + x, y: top + y, rgb };
    };
    return inPage(locate, { cycle, slot, kernel });
}

export async function click(...place) {
    const { x, y } = await cell(...place);
    await page.mouse.click(x, y);
}

export async function drag(from, to) {
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(to.x, to.y, { steps: 2 });
    await page.mouse.up();
}

/** The text that a canvas of the page gets when all is drawn again. */
export function drawnText(id) {
    return inPage((wanted) => {
        const context = document.getElementById(wanted).getContext('2d');
        const texts = [];
        context.fillText = (string) => texts.push(string);
        viewer.drawn = {};
        viewer.draw();
        delete context.fillText;
        return texts;
    }, id);
}

/** Pastes a query into the search box, and returns what the page says to it. */
export async function search(query) {
    await page.evaluate((pasted) => {
        const box = document.getElementById('search');
        box.focus();
        box.value = pasted;
        box.dispatchEvent(new Event('input'));
    }, query);
    return text('#found');
}
