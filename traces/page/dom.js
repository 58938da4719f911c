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
 * A row of buttons of which one is pressed.
 * @template {string} T
 * @param {T[]} options
 * @param {T} current
 * @param {(option: T) => void} choose
 * @param {(option: T) => boolean} [isEnabled]
 */
export function choiceButtons(options, current, choose, isEnabled = () => true) {
    return options.map((option) =>
        el('button', option, {
            name: option,
            ariaPressed: String(option === current),
            disabled: !isEnabled(option),
            onclick: () => choose(option),
        }),
    );
}
