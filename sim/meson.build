library_sources += files('log.c', 'run.c', 'sim.c', 'step.c')
