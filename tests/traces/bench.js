// Times viewer pages in headless Chromium, which draws without a graphics card.
//
// usage: node tests/traces/bench.js PAGE.html...
// Prints a line of JSON for each page:
//   paint_ms  from the start of loading to the first painted frame; the median of several loads
//   frame_ms  to draw a frame and have its pixels, at the slowest zoom, lanes and emphasis;
//             the median of several frames there
import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { launch, painted } from './browser.js';

const LOADS = 9;
const FRAMES = 9;

const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];

/** Runs in the page. Pans across the run at every zoom, in each of the costlier modes. */
async function timeFrames(frames) {
    const { state, timeline } = viewer;
    const event = state.trace.count >> 1;
    const modes = [{}, { lanes: 'scratch', critical: true }, { event }, { query: 'engine:load' }];
    const cases = [];
    for (const mode of modes) {
        state.set({ ...state.defaults, ...mode });
        viewer.draw();
        for (let width = state.cycles; width >= 4; width /= 1.5) {
            const times = [];
            for (let frame = 0; frame < frames; frame++) {
                await new Promise(requestAnimationFrame);
                const start = performance.now();
                state.show(((state.cycles - width) * (frame + 0.5)) / frames, width);
                viewer.draw();
                timeline.surface.context.getImageData(0, 0, 1, 1);
                times.push(performance.now() - start);
            }
            cases.push({ times, where: `${Math.round(width)} cycles ${Object.keys(mode)}`.trim() });
        }
    }
    return cases;
}

async function load(browser, path) {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(path).href);
    return { page, paintMs: await painted(page) };
}

/** The pages take turns, so that they meet the same load on the machine. */
async function timePaints(browser, paths) {
    const paints = paths.map(() => []);
    for (let turn = 0; turn < LOADS * paths.length; turn++) {
        const { page, paintMs } = await load(browser, paths[turn % paths.length]);
        paints[turn % paths.length].push(paintMs);
        await page.close();
    }
    return paints.map(median);
}

async function slowestFrame(browser, path) {
    const { page } = await load(browser, path);
    const cases = await page.evaluate(timeFrames, FRAMES);
    await page.close();
    const [slowest] = cases.sort((a, b) => median(b.times) - median(a.times));
    return { frame_ms: +median(slowest.times).toFixed(1), slowest: slowest.where };
}

const browser = await launch();
try {
    const paths = process.argv.slice(2);
    const paints = await timePaints(browser, paths);
    for (const [i, page] of paths.entries()) {
        const figures = { bytes: statSync(page).size, paint_ms: Math.round(paints[i]) };
        console.log(JSON.stringify({ page, ...figures, ...(await slowestFrame(browser, page)) }));
    }
} finally {
    await browser.close();
}
