library_sources += files('check.c', 'list.c', 'report.c', 'rewrite.c')
