library_sources += files(
  'groups.c',
  'loads.c',
  'reductions.c',
  'stores.c',
  'vectorise.c',
)
