library_sources += files('broadcasts.c', 'merge.c', 'pairs.c', 'start.c')
