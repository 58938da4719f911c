library_sources += files(
  'figures.c',
  'pack.c',
)
