library_sources += files(
  'analyze.c',
  'analyze_report.c',
  'convert.c',
  'grade.c',
  'load.c',
  'load_source.c',
  'prove.c',
  'report.c',
  'run.c',
  'save.c',
  'score.c',
  'score_report.c',
  'settings.c',
  'trace.c',
)

subdir('advice')
subdir('check')
subdir('generate')
subdir('pack')
subdir('takehome')
