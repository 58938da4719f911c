// Added to the page by `vliw view`. Reloads it when the server has a new one, and shows a failed
// build's message over the last good page.

const { version } = /** @type {HTMLElement} */ (document.querySelector('script[data-version]'))
    .dataset;
const notice = document.body.appendChild(document.createElement('pre'));
notice.id = 'notice';
notice.role = 'alert';
notice.hidden = true;

/** @param {string} message */
function showNotice(message) {
    notice.textContent = message;
    notice.hidden = !message;
}

const updates = new EventSource('/events');
updates.onmessage = (/** @type {MessageEvent<string>} */ { data }) => {
    const status = JSON.parse(data);
    if (status.version === version) return showNotice(status.error);
    dispatchEvent(new Event('vliw-reload'));
    location.reload();
};
updates.onerror = () =>
    showNotice('vliw view has stopped, so this page no longer follows the file.');
// Some browsers report leaving the page as an error of the stream.
addEventListener('beforeunload', () => (updates.onerror = null));
