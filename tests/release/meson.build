api_test = executable('test_api', 'test_api.c', dependencies: [test_dep, libvliw_dep])
test('api', api_test, kwargs: c_test)
test('includes', python, args: files('test_includes.py'), kwargs: c_test)
test('threads', python, args: files('test_threads.py'), kwargs: cli_test)

if is_plain_build
  test('install', python, args: files('test_install.py'), suite: 'plain', kwargs: cli_test)
endif
