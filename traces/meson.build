library_sources += files('page.c', 'page_data.c', 'perfetto.c', 'svg.c', 'trace.c')

# The page joins these into one module in this order, so their top-level names must all differ.
page_modules = files(
  'page/trace.js',
  'page/scratch.js',
  'page/text.js',
  'page/colours.js',
  'page/search.js',
  'page/state.js',
  'page/link.js',
  'page/dom.js',
  'page/surface.js',
  'page/raster.js',
  'page/arrows.js',
  'page/grid.js',
  'page/lanes.js',
  'page/timeline.js',
  'page/overview.js',
  'page/input.js',
  'page/header.js',
  'page/panel_figures.js',
  'page/panel_slots.js',
  'page/panel.js',
  'page/main.js',
)

library_sources += custom_target(
  input: page_modules,
  output: 'page_modules.c',
  command: [embed, 'trace_page_modules', '@OUTPUT@', '@INPUT@'],
)
library_sources += custom_target(
  input: ['page/page.html', 'page/page.css', 'page/live.js', 'view.py'],
  output: 'other_files.c',
  command: [embed, 'trace_other_files', '@OUTPUT@', '@INPUT@'],
)
