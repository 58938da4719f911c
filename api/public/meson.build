# Until 1.0 each minor version may change the interface, so each has a soname of its own.
version_parts = meson.project_version().split('.')
soversion = version_parts[0] == '0' ? '0.' + version_parts[1] : version_parts[0]

# Apple's linker has no such option, and has no use for it: no function is multiversioned there.
export_list = '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'
if host_machine.system() == 'darwin'
  export_list = []
endif

libvliw = shared_library(
  'vliw',
  'context.c',
  'jobs.c',
  'kernel.c',
  'program.c',
  'run.c',
  c_args: version_define,
  dependencies: core_dep,
  link_args: export_list,
  link_depends: 'exports.map',
  version: meson.project_version(),
  soversion: soversion,
  install: true,
)
libvliw_dep = declare_dependency(link_with: libvliw, include_directories: '..')
meson.override_dependency('vliw', libvliw_dep)

install_headers('../vliw.h')
import('pkgconfig').generate(libvliw, description: 'Load, generate, run and score VLIW kernels')
