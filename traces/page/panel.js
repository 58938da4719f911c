// The side panel and its tabs.
import { byId, el, fill, showChoice } from './dom.js';
import { rangeTab, summaryTab } from './panel_figures.js';
import { scratchTab, slotTab, sourceTab } from './panel_slots.js';
/** @import { State, Tab } from './state.js' */

const TABS = {
    summary: summaryTab,
    slot: slotTab,
    range: rangeTab,
    scratch: scratchTab,
    source: sourceTab,
};

/** @param {State} state */
export function showPanel(state) {
    const { chosen, traces, trace } = state;
    const tabs = /** @type {Tab[]} */ (Object.keys(TABS)).filter(
        (tab) => tab !== 'source' || trace.kernel.source,
    );
    const current = tabs.includes(chosen.tab) ? chosen.tab : 'summary';
    showChoice('tabs', tabs, current, (tab) => state.set({ tab }));
    const kernels = traces.map(({ kernel: { name } }, kernel) =>
        el('button', name, {
            ariaPressed: String(kernel === chosen.kernel),
            onclick: () => state.set({ kernel, event: -1 }),
        }),
    );
    const panel = byId('panel');
    const scrolled = panel.dataset.tab === current && current !== 'slot' ? panel.scrollTop : 0;
    panel.dataset.tab = current;
    document.body.classList.toggle('wide', Boolean(trace.kernel.report) || current === 'source');
    fill(panel, [traces.length > 1 && el('div.choice.kernels', kernels), ...TABS[current](state)]);
    panel.scrollTop = scrolled;
    panel.querySelector('.current')?.scrollIntoView({ block: 'nearest' });
}
