// Headless browsers for the tests and the benchmark. CHROMIUM and FIREFOX override the PATH.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import puppeteer from 'puppeteer-core';

export const LAPTOP = { width: 1440, height: 810 };
/** Only a hung page takes this long, however loaded the machine is. */
export const PATIENCE_MS = 120_000;

// Neither may call home.
const BROWSERS = {
    chromium: {
        programs: ['chromium', 'chromium-browser', 'google-chrome'],
        browser: 'chrome',
        pipe: true,
        ignoreDefaultArgs: ['--hide-scrollbars'],
        args: [
            '--disable-gpu',
            '--disable-quic',
            '--disable-background-networking',
            '--disable-component-update',
            '--disable-sync',
            '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
            ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
        ],
    },
    firefox: {
        programs: ['firefox-esr', 'firefox'],
        browser: 'firefox',
        extraPrefsFirefox: {
            'network.dns.disabled': true,
            'network.trr.mode': 5,
            'network.proxy.type': 0,
            'network.captive-portal-service.enabled': false,
            'network.connectivity-service.enabled': false,
            'browser.region.network.url': '',
            'dom.push.connection.enabled': false,
            'media.gmp-manager.updateEnabled': false,
        },
    },
};

export function launch(name = 'chromium') {
    const { programs, ...options } = BROWSERS[name];
    const paths = process.env.PATH.split(delimiter).flatMap((folder) =>
        programs.map((program) => join(folder, program)),
    );
    const executablePath = process.env[name.toUpperCase()] ?? paths.find(existsSync);
    if (!executablePath)
        throw new Error(`${name} is not on PATH; install it, or set ${name.toUpperCase()}`);
    return puppeteer.launch({
        ...options,
        executablePath,
        defaultViewport: LAPTOP,
        timeout: PATIENCE_MS,
    });
}

/**
 * Waits until the viewer has painted, and returns the milliseconds since the page began to load.
 */
export async function painted(page) {
    const mark = await page.waitForFunction(
        () => performance.getEntriesByName('painted')[0]?.startTime,
        { timeout: PATIENCE_MS },
    );
    return mark.jsonValue();
}
