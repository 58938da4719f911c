library_sources += files(
  'lift.c',
  'path.c',
)
