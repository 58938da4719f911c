library_sources += files(
  'fault.c',
  'machine.c',
  'ops.c',
  'origin.c',
  'program.c',
  'shape.c',
  'slot.c',
)

subdir('formats')
