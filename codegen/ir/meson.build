library_sources += files(
  'builder.c',
  'dag.c',
  'ir.c',
  'stamps.c',
)
