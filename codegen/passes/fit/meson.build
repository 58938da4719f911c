library_sources += files(
  'evicted.c',
  'fit.c',
  'least.c',
  'order.c',
  'spare.c',
  'spill.c',
  'values.c',
)
