// Headless Chromium for the tests and the benchmark. CHROMIUM names the browser if PATH does not.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const LAPTOP = { width: 1440, height: 810 };

function findBrowser() {
    const names = ['chromium', 'chromium-browser', 'google-chrome'];
    const paths = process.env.PATH.split(delimiter).flatMap((dir) =>
        names.map((n) => join(dir, n)),
    );
    const path = process.env.CHROMIUM ?? paths.find(existsSync);
    if (!path) throw new Error('Chromium is not on PATH; install it, or set CHROMIUM');
    return path;
}

export function launch() {
    return chromium.launch({
        executablePath: findBrowser(),
        args: ['--disable-gpu', '--disable-quic'],
    });
}

/**
 * Waits until the viewer has painted, and returns the milliseconds since the page began to load.
 */
export async function painted(page) {
    const mark = await page.waitForFunction(
        () => performance.getEntriesByName('painted')[0]?.startTime,
    );
    return mark.jsonValue();
}
