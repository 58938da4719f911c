library_sources += files(
  'addresses.c',
  'gather.c',
  'gathers.c',
  'linear.c',
  'lookup.c',
  'loop_tables.c',
  'picks.c',
  'plans.c',
  'records.c',
  'records_choose.c',
  'symbolic.c',
)
