python_package = []
wanted = for_wheel ? true : get_option('python')
python_install = import('python').find_installation(required: wanted)
if not python_install.found() or python_install.language_version().version_compare('<3.10')
  assert(not for_wheel and not get_option('python').enabled(), 'The package needs Python 3.10')
  subdir_done()
endif
python_headers = python_install.dependency(required: wanted)
if not python_headers.found()
  subdir_done()
endif
python_headers = python_headers.partial_dependency(compile_args: true).as_system()

binding_sources = files(
  'bundles_read.c',
  'bundles_write.c',
  'first_fit.c',
  'jobs.c',
  'machine.c',
  'module.c',
)
subdir('vliw')
