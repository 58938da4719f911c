library_sources += files(
  'arena.c',
  'error.c',
  'file.c',
  'intern.c',
  'json_literal.c',
  'json_read.c',
  'json_write.c',
  'memory.c',
  'output.c',
  'parallel.c',
  'platform.c',
  'process.c',
  'random.c',
  'sort.c',
  'suggest.c',
  'terminal.c',
  'text.c',
  'yaml.c',
)
cc.has_header('uthash.h', required: true)
library_deps += [dependency('yaml-0.1'), dependency('yajl')]
