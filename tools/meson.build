subdir('cli')
tool = {'c_args': version_define, 'link_with': command_line, 'dependencies': core_dep}

vliw = executable('vliw', 'cli/main.c', kwargs: tool, install: true)

if meson.can_run_host_binaries()
  manual = executable('manual', 'cli/manual.c', kwargs: tool)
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
