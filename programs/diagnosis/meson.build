library_sources += files('diagnosis.c', 'harness.c', 'progress.c', 'report.c', 'suspects.c')
