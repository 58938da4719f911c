test(
  'walk',
  executable('test_walk', 'test_walk.c', dependencies: test_dep),
  kwargs: c_test,
)
test('score', python, args: files('test_score.py'), kwargs: cli_test)

subdir('diagnosis')
subdir('proof')
