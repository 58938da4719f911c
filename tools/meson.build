command_line = static_library(
  'commands',
  'cmd_analyze.c',
  'cmd_check.c',
  'cmd_convert.c',
  'cmd_gen.c',
  'cmd_pack.c',
  'cmd_run.c',
  'cmd_score.c',
  'cmd_trace.c',
  'cmd_tune.c',
  'cmd_view.c',
  'command.c',
  'commands.c',
  'generation.c',
  'help.c',
  'options.c',
  'report.c',
  dependencies: core_dep,
)
tool = {'c_args': version_define, 'link_with': command_line, 'dependencies': core_dep}

vliw = executable('vliw', 'main.c', kwargs: tool, install: true)

if meson.can_run_host_binaries()
  manual = executable('manual', 'manual.c', kwargs: tool)
  custom_target(
    output: 'vliw.1',
    command: [manual, 'man', get_option('prefix') / get_option('datadir')],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
  custom_target(
    output: 'vliw.bash',
    command: [manual, 'bash'],
    capture: true,
    install: true,
    install_dir: get_option('datadir') / 'bash-completion' / 'completions',
  )
endif

subdir('benchmarks')
