// Saves a picture of a viewer page, such as docs/images/viewer.png.
//
// usage: node tests/traces/screenshot.js PAGE.html PICTURE.png ['#the-view' [WIDTHxHEIGHT]]
import { pathToFileURL } from 'node:url';
import { LAPTOP, launch, painted } from './browser.js';

const [path, picture, link = '', size = ''] = process.argv.slice(2);
const browser = await launch();
try {
    const [width, height] = size.split('x').map(Number);
    const page = await browser.newPage();
    await page.setViewport(size ? { width, height } : LAPTOP);
    await page.goto(pathToFileURL(path).href + link);
    await painted(page);
    await page.screenshot({ path: picture });
} finally {
    await browser.close();
}
