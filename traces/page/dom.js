// Building the page. Text only ever enters it as text nodes and properties, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} selector A tag and its classes, as in "div.row.wide".
 * @param {Child | Child[]} [children]
 * @param {Partial<Omit<HTMLButtonElement, 'style'>> & {style?: string}} [properties]
 */
export function el(selector, children = [], { style, ...properties } = {}) {
    const [tag, ...classes] = selector.split('.');
    const element = Object.assign(document.createElement(tag), properties);
    element.classList.add(...classes);
    if (style) element.style.cssText = style;
    fill(element, children);
    return element;
}

/**
 * @param {Element} element
 * @param {Child | Child[]} children
 */
export function fill(element, children) {
    element.replaceChildren();
    for (const child of [children].flat()) if (child) element.append(child);
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A button that looks like a link. Its name lets the focus find it again once it has been rebuilt.
 * @type {(name: string, text: string, onclick: () => void) => HTMLElement}
 */
export const linkButton = (name, text, onclick) => el('button.link', text, { name, onclick });

/**
 * Makes an element a row of buttons of which one is pressed. The keyboard's focus stays on them.
 * @template {string} T
 * @param {string} id
 * @param {T[]} options
 * @param {T} current
 * @param {(option: T) => void} choose
 * @param {(option: T) => boolean} [isEnabled]
 */
export function showChoice(id, options, current, choose, isEnabled = () => true) {
    const row = byId(id);
    const hasFocus = row.contains(document.activeElement);
    const buttons = options.map((option) =>
        el('button', option, {
            name: option,
            ariaPressed: String(option === current),
            disabled: !isEnabled(option),
            onclick: () => choose(option),
        }),
    );
    fill(row, buttons);
    if (hasFocus) buttons[options.indexOf(current)].focus();
}
