library_sources += files(
  'twister.c',
  'walk.c',
)
