library_sources += files(
  'dag.c',
  'dag_builder.c',
  'dag_text.c',
  'dump_reader.c',
  'ir.c',
  'ir_text.c',
  'stamps.c',
  'verify.c',
)
