library_sources += files(
  'address.c',
  'hash.c',
  'lookup.c',
  'memory.c',
  'plan.c',
  'planner.c',
  'records.c',
  'rooms.c',
  'shared.c',
  'walk.c',
)
