library_sources += files(
  'fit.c',
  'order.c',
  'values.c',
)
