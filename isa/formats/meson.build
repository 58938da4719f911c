library_sources += files(
  'assembly_read.c',
  'assembly_write.c',
  'formats.c',
  'image_read.c',
  'json_read.c',
  'json_slot.c',
  'literal_write.c',
  'python_read.c',
  'python_write.c',
  'reader.c',
)
