library_sources += files(
  'comparison.c',
  'judgement.c',
  'score.c',
)

subdir('diagnosis')
subdir('proof')
subdir('workloads')
