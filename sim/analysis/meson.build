library_sources += files(
  'advice.c',
  'analysis.c',
  'lint.c',
  'placement.c',
  'profile.c',
  'recording.c',
  'reuse.c',
)
