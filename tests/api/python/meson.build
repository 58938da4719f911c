if python_package.length() == 0
  subdir_done()
endif

package_env = test_env
package_env.prepend('PYTHONPATH', meson.project_build_root() / 'api/python')
if not is_plain_build
  if cc.get_id() != 'gcc' or not get_option('b_sanitize').startswith('address')
    subdir_done()
  endif
  # Python itself is not instrumented, and never frees much of what it holds.
  runtime = run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true)
  package_env.set('LD_PRELOAD', runtime.stdout().strip())
  package_env.set('ASAN_OPTIONS', 'exitcode=99:detect_leaks=0')
  package_env.set('PYTHONMALLOC', 'malloc')
endif
package_test = cli_test + {'env': package_env, 'depends': [vliw, python_package]}

foreach name : is_plain_build ? ['machine', 'jobs', 'soak'] : ['machine', 'jobs']
  test(
    'python-' + name,
    python_install,
    args: files('test_@0@.py'.format(name)),
    suite: is_plain_build ? 'plain' : [],
    kwargs: package_test,
  )
endforeach

# The system's packages are for the system's Python, which may not be the first on the path.
foreach name : ['python3', '/usr/bin/python3']
  packager = import('python').find_installation(
    name,
    modules: ['ensurepip', 'mesonpy', 'pip'],
    required: false,
  )
  if is_plain_build and packager.found()
    test('python-wheel', packager, args: files('test_wheel.py'), suite: 'plain', kwargs: cli_test)
    break
  endif
endforeach
