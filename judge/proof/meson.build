library_sources += files(
  'attempt.c',
  'bundle.c',
  'claim.c',
  'execute.c',
  'explain.c',
  'order.c',
  'paths.c',
  'proof.c',
  'source.c',
  'source_expression.c',
  'symbolic.c',
  'term.c',
  'walk.c',
)

subdir('forms')
