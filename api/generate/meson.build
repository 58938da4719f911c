library_sources += files(
  'generate.c',
  'job.c',
  'keep_best.c',
  'tune.c',
  'tune_job.c',
  'tune_state.c',
)
