library_sources += files(
  'load.c',
  'load_source.c',
)

subdir('check')
subdir('generate')
subdir('pack')
subdir('takehome')
