library_sources += files(
  'check.c',
  'list.c',
)
