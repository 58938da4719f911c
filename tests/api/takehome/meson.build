test('builders', python, args: files('test_builders.py'), kwargs: cli_test)
test(
  'builder-report',
  executable('test_report', 'test_report.c', dependencies: test_dep),
  kwargs: c_test,
)
