libvliw = shared_library(
  'vliw',
  'context.c',
  'kernel.c',
  c_args: version_define,
  dependencies: core_dep,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  version: meson.project_version(),
  install: true,
)
libvliw_dep = declare_dependency(link_with: libvliw, include_directories: '..')
meson.override_dependency('vliw', libvliw_dep)

install_headers('../vliw.h')
import('pkgconfig').generate(libvliw, description: 'Load, generate, run and score VLIW kernels')
