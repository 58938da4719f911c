test(
  'output',
  executable('test_output', 'test_output.c', dependencies: test_dep),
  kwargs: c_test,
)
