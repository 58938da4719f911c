library_sources += files(
  'diagnosis.c',
  'experiment.c',
  'guess.c',
  'harness.c',
  'lead.c',
  'origins.c',
  'progress.c',
  'repair.c',
  'replay.c',
  'report.c',
  'suspects.c',
)
