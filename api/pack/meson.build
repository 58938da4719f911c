library_sources += files(
  'figures.c',
  'job.c',
  'pack.c',
  'pass_search.c',
  'plan_report.c',
  'reorder.c',
  'steps.c',
)
