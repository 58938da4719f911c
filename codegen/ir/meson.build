library_sources += files(
  'dag.c',
  'dag_builder.c',
  'dag_text.c',
  'ir.c',
  'stamps.c',
  'verify.c',
)
