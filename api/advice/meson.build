library_sources += files(
  'advice.c',
  'change.c',
  'footprint.c',
  'report.c',
  'sites.c',
  'trials.c',
  'wording.c',
)
