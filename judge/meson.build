library_sources += files(
  'score.c',
)

subdir('diagnosis')
subdir('workloads')
