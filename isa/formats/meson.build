library_sources += files(
  'assembly_read.c',
  'assembly_write.c',
  'formats.c',
  'json_read.c',
  'literal_write.c',
  'reader.c',
)
