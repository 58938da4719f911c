mutation = executable('mutation', 'mutation.c', dependencies: test_dep)
test('diagnosis', python, args: files('test_diagnosis.py'), kwargs: cli_test)
if is_plain_build
  test('mistakes', python, args: files('test_mistakes.py'), suite: 'plain', kwargs: cli_test)
  test('mutation', mutation, suite: 'plain', kwargs: c_test)
else
  # Too few mutants to measure the shares, but enough for a sanitizer to watch.
  few_mutants = test_env
  few_mutants.set('VLIW_TEST_CASES', '12')
  test('mutation', mutation, kwargs: c_test + {'env': few_mutants})
endif
