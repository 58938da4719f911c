library_sources += files(
  'assembly_read.c',
  'assembly_write.c',
  'fault.c',
  'formats.c',
  'json_read.c',
  'literal_write.c',
  'machine.c',
  'ops.c',
  'problem.c',
  'program.c',
  'reader.c',
  'slot.c',
)
