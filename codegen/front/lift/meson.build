library_sources += files(
  'lift.c',
  'path.c',
  'targets.c',
  'value_set.c',
)
