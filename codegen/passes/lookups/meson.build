library_sources += files(
  'gather.c',
  'linear.c',
  'lookup.c',
  'symbolic.c',
)
