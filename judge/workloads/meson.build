library_sources += files(
  'source.c',
  'twister.c',
  'walk.c',
)
