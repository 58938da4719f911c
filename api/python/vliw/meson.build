# The build folder holds a package that can be imported, for the tests and the benchmarks.
package_folder = python_install.get_install_dir(pure: false, subdir: 'vliw')
python_package = []
foreach name : [
  '__init__.py',
  '_bundles.py',
  '_core.pyi',
  '_errors.py',
  '_jobs.py',
  '_lines.py',
  '_machine.py',
  '_results.py',
  'py.typed',
]
  python_package += fs.copyfile(
    name,
    install: for_wheel,
    install_dir: package_folder,
    install_tag: 'python-runtime',
  )
endforeach

# Not extension_module, which cannot name a module for the stable ABI before meson 1.3.
python_package += shared_module(
  '_core',
  binding_sources,
  name_prefix: '',
  name_suffix: 'abi3.so',
  c_args: [version_define, cc.get_supported_arguments('-fno-plt')],
  dependencies: [core_dep, python_headers],
  gnu_symbol_visibility: 'hidden',
  install: for_wheel,
  install_dir: package_folder,
  install_tag: 'python-runtime',
)
