library_sources += files(
  'allocate.c',
  'backend.c',
  'check.c',
  'constants.c',
  'emit.c',
  'graph.c',
  'priority.c',
  'regions.c',
  'schedule.c',
  'search.c',
  'work.c',
)
