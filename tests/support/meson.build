test(
  'output',
  executable('test_output', 'test_output.c', dependencies: test_dep),
  kwargs: c_test,
)
test(
  'sync',
  executable(
    'test_sync',
    'test_sync.c',
    link_args: '-Wl,--wrap=fsync,--wrap=rename',
    dependencies: test_dep,
  ),
  kwargs: c_test,
)
test('sort', executable('test_sort', 'test_sort.c', dependencies: test_dep), kwargs: c_test)
test('text', executable('test_text', 'test_text.c', dependencies: test_dep), kwargs: c_test)
