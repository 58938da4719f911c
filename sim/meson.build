library_sources += files('decode.c', 'fetch.c', 'log.c', 'run.c', 'sim.c', 'step.c')
