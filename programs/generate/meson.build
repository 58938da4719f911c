library_sources += files('generate.c')
