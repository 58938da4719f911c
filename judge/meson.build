library_sources += files(
  'score.c',
)

subdir('diagnosis')
subdir('proof')
subdir('workloads')
