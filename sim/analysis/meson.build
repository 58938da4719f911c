library_sources += files(
  'advice.c',
  'analysis.c',
  'bounds.c',
  'lint.c',
  'placement.c',
  'profile.c',
  'recording.c',
)
