library_sources += files('load.c', 'score.c', 'twister.c', 'walk.c')
