library_sources += files(
  'diagnosis.c',
  'evidence.c',
  'harness.c',
  'origins.c',
  'progress.c',
  'report.c',
  'suspects.c',
)
