library_sources += files(
  'check.c',
  'escape.c',
  'interpret.c',
  'lexer.c',
  'parse_expression.c',
  'parse_module.c',
  'parse_statement.c',
  'prelude.c',
  'scope.c',
)
