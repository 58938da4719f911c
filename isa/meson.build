library_sources += files('fault.c', 'machine.c', 'ops.c', 'problem.c', 'program.c', 'slot.c')
