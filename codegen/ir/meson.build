library_sources += files(
  'dag.c',
  'dag_builder.c',
  'ir.c',
  'stamps.c',
)
