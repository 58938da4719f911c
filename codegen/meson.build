library_sources += files('ir.c')
