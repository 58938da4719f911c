library_sources += files('advice.c', 'analysis.c', 'bounds.c', 'lint.c', 'placement.c', 'recording.c')
