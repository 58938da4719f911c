library_sources += files(
  'figures.c',
  'job.c',
  'pack.c',
)
