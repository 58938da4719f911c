test(
  'api',
  executable('test_api', 'test_api.c', dependencies: [test_dep, libvliw_dep]),
  kwargs: c_test,
)
test('analyze', python, args: files('test_analyze.py'), kwargs: cli_test)
test('check', python, args: files('test_check.py'), kwargs: cli_test)

subdir('takehome')
