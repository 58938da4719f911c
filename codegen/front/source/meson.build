library_sources += files(
  'emit.c',
  'lower.c',
  'lower_access.c',
  'lower_branch.c',
  'lower_expression.c',
  'lower_statement.c',
)
