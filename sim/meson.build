library_sources += files('run.c', 'sim.c', 'step.c')
