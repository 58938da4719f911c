// Added to the page by `vliw view`. Reloads it when the server has a new one. While the file is
// being built, or cannot be, the page says so in place of its verdict.

/**
 * @typedef {object} Status As traces/view.py sends it.
 * @property {string} version Of the page.
 * @property {number | null} seconds How long the present build has taken, if there is one.
 * @property {string} error Why the last build failed, if it did.
 * @property {string} output What it printed before that.
 */

/**
 * The page asks again and again, because a browser has only six connections to a server for all
 * its tabs, and so none may be held open.
 */
const POLL_MS = 100;
const RETRY_MS = 1000;

const script = /** @type {HTMLElement} */ (document.querySelector('script[data-status]'));
/** @type {Status} */
const first = JSON.parse(script.dataset.status ?? '');

/** @type {(parent: Element, tag: string, properties: object) => HTMLElement} */
const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

const notice = add(document.body, 'section', { id: 'notice', role: 'alert', hidden: true });
const closer = add(notice, 'button', { className: 'link', textContent: 'Close' });
const reason = add(notice, 'pre', { className: 'reason' });
const output = add(notice, 'pre', { className: 'output' });
const badges = [...document.querySelectorAll('.identity h1')].map((name) => {
    const badge = Object.assign(document.createElement('button'), { className: 'status' });
    badge.onclick = () => openNotice(Boolean(notice.hidden));
    name.after(badge);
    return badge;
});

/** @param {boolean} isOpen */
function openNotice(isOpen) {
    notice.hidden = !isOpen || !reason.textContent;
    // A traceback comes last.
    output.scrollTop = output.scrollHeight;
}

/**
 * @param {'' | 'building' | 'failed' | 'stopped'} phase
 * @param {string} label
 * @param {Pick<Status, 'error' | 'output'>} status
 */
function showPhase(phase, label, status) {
    const isNews =
        phase !== (document.body.dataset.phase ?? '') || status.error !== reason.textContent;
    if (phase) document.body.dataset.phase = phase;
    else delete document.body.dataset.phase;
    for (const badge of badges) if (badge.textContent !== label) badge.textContent = label;
    if (!isNews && status.output === output.textContent) return;
    reason.textContent = status.error;
    output.textContent = status.output;
    openNotice(true);
}

/** @param {Status} status */
function showStatus(status) {
    const { seconds, error } = status;
    if (seconds !== null)
        showPhase('building', `building…${seconds ? ` ${seconds} s` : ''}`, status);
    else showPhase(error ? 'failed' : '', error && '✗ does not build', status);
}

async function poll() {
    try {
        /** @type {Status} */
        const status = await (await fetch('/status')).json();
        if (status.version !== first.version) {
            dispatchEvent(new Event('vliw-reload'));
            return location.reload();
        }
        showStatus(status);
        setTimeout(poll, POLL_MS);
    } catch {
        const error = 'vliw view has stopped, so this page no longer follows the file.';
        showPhase('stopped', 'not following the file', { error, output: '' });
        setTimeout(poll, RETRY_MS);
    }
}

closer.onclick = () => openNotice(false);
addEventListener(
    'keydown',
    (press) => {
        if (press.key !== 'Escape' || notice.hidden) return;
        press.stopPropagation();
        openNotice(false);
    },
    { capture: true },
);
// The page that stands in before the first build has no script of its own to choose a theme.
document.documentElement.dataset.theme ??= matchMedia('(prefers-color-scheme: dark)').matches
    ? 'dark'
    : 'light';
showStatus(first);
poll();
