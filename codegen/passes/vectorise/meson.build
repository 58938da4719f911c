library_sources += files(
  'groups.c',
  'reductions.c',
  'stores.c',
  'vectorise.c',
)
