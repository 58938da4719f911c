library_sources += files(
  'cost.c',
  'fault.c',
  'machine.c',
  'ops.c',
  'origin.c',
  'program.c',
  'shape.c',
  'slot.c',
)

subdir('formats')
