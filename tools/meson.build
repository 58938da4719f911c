command_sources = []
commands = ''
foreach name : ['gen', 'score', 'run', 'check', 'analyze', 'trace', 'view', 'pack', 'tune', 'convert']
  if fs.exists('cmd_@0@.c'.format(name))
    command_sources += files('cmd_@0@.c'.format(name))
    commands += 'X(@0@)'.format(name)
  endif
endforeach
if fs.exists('generation.c')
  command_sources += files('generation.c')
endif

vliw = executable(
  'vliw',
  'command.c',
  'help.c',
  'main.c',
  'options.c',
  'report.c',
  command_sources,
  c_args: ['-DVERSION="@0@"'.format(meson.project_version()), '-DCOMMANDS(X)=' + commands],
  dependencies: core_dep,
  install: true,
)

if fs.exists('benchmarks/meson.build')
  subdir('benchmarks')
endif
