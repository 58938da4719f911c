library_sources += files('source.c')
