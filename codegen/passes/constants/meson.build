library_sources += files('broadcasts.c', 'pairs.c', 'start.c')
