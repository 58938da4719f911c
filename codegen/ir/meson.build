library_sources += files(
  'dag.c',
  'dag_builder.c',
  'dag_text.c',
  'ir.c',
  'stamps.c',
  'verify.c',
)

if get_option('b_sanitize') != 'none' or get_option('debug')
  add_project_arguments('-DVERIFIES_PASSES=1', language: 'c')
endif
