test(
  'mutation',
  executable('mutation', 'mutation.c', dependencies: test_dep),
  kwargs: c_test,
)
test('diagnosis', python, args: files('test_diagnosis.py'), kwargs: cli_test)
if is_plain_build
  test('mistakes', python, args: files('test_mistakes.py'), suite: 'plain', kwargs: cli_test)
endif
