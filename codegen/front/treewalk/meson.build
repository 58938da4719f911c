library_sources += files(
  'address.c',
  'copy.c',
  'endings.c',
  'estimates.c',
  'layout.c',
  'lookup.c',
  'memory.c',
  'methods.c',
  'plans.c',
  'records.c',
  'statement.c',
  'walk.c',
)
