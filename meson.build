project(
  'vliw',
  'c',
  version: '0.2.0',
  meson_version: '>=1.0.1',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'],
)

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c',
)

if get_option('fuzz')
  add_project_arguments(
    '-fsanitize=fuzzer-no-link',
    '-fno-sanitize-recover=all',
    '-DSOURCE_WORK_DIVISOR=1000',
    language: 'c',
  )
endif

# Builds for testing and debugging check the compiler's graphs after every pass.
verifies_passes = get_option('b_sanitize') != 'none' or get_option('debug')
if verifies_passes
  add_project_arguments('-DVERIFIES_PASSES=1', language: 'c')
endif

root_include = include_directories('.')
version_define = '-DVERSION="@0@"'.format(meson.project_version())
embed = find_program('support/embed.py')

# Each folder adds its sources and the libraries that they need.
library_sources = []
library_deps = [dependency('threads'), cc.find_library('m', required: false)]
foreach folder : ['support', 'isa', 'language', 'sim', 'judge', 'codegen', 'traces', 'api']
  subdir(folder)
endforeach

core = static_library(
  'vliw-core',
  library_sources,
  include_directories: root_include,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_dep = declare_dependency(
  link_with: core,
  include_directories: root_include,
  dependencies: library_deps,
)

# A wheel holds the Python package and the command, and nothing else.
for_wheel = get_option('wheel')
subdir('api/python')
if for_wheel
  subdir('tools/cli')
  executable(
    'vliw',
    'tools/cli/main.c',
    c_args: version_define,
    link_with: command_line,
    dependencies: core_dep,
    install: true,
  )
  subdir_done()
endif

subdir('api/public')
subdir('tools')
subdir('examples')
subdir('tests')

manual_folder = get_option('datadir') / 'doc' / 'vliw'
install_data('README.md', 'CHANGELOG.md', install_dir: manual_folder)
install_subdir('docs', install_dir: manual_folder)
