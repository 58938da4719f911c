library_sources += files('page.c', 'page_data.c', 'page_events.c', 'perfetto.c', 'svg.c', 'trace.c')

# The page joins these into one script in this order, so their top-level names must all differ.
page_modules = files(
  'page/columns.js',
  'page/kernel.js',
  'page/trace.js',
  'page/idleness.js',
  'page/scratch.js',
  'page/source.js',
  'page/text.js',
  'page/colours.js',
  'page/query.js',
  'page/terms.js',
  'page/search.js',
  'page/state.js',
  'page/moves.js',
  'page/link.js',
  'page/bookmarks.js',
  'page/place.js',
  'page/dom.js',
  'page/list.js',
  'page/surface.js',
  'page/raster.js',
  'page/arrows.js',
  'page/grid.js',
  'page/lanes.js',
  'page/timeline.js',
  'page/overview.js',
  'page/pointer.js',
  'page/keys.js',
  'page/header.js',
  'page/panel_parts.js',
  'page/panel_summary.js',
  'page/panel_slot.js',
  'page/panel_range.js',
  'page/panel_scratch.js',
  'page/panel_source.js',
  'page/panel.js',
  'page/main.js',
)

library_sources += custom_target(
  input: page_modules,
  output: 'page_modules.c',
  command: [embed, 'trace_page_modules', '@OUTPUT@', '@INPUT@'],
)
library_sources += custom_target(
  input: ['page/page.html', 'page/page.css', 'page/waiting.html', 'page/live.js', 'view.py'],
  output: 'other_files.c',
  command: [embed, 'trace_other_files', '@OUTPUT@', '@INPUT@'],
)
