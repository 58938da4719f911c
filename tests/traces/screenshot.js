// Saves a picture of a viewer page at laptop size, such as docs/images/viewer.png.
//
// usage: node tests/traces/screenshot.js PAGE.html PICTURE.png ['#the-view']
import { pathToFileURL } from 'node:url';
import { LAPTOP, launch, painted } from './browser.js';

const [path, picture, link = ''] = process.argv.slice(2);
const browser = await launch();
try {
    const page = await browser.newPage({ viewport: LAPTOP });
    await page.goto(pathToFileURL(path).href + link);
    await painted(page);
    await page.screenshot({ path: picture });
} finally {
    await browser.close();
}
