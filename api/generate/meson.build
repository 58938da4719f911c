library_sources += files(
  'generate.c',
  'tune.c',
  'tune_state.c',
)
