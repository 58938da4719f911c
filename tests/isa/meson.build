test('files', python, args: files('test_files.py'), kwargs: cli_test)
test('released', python, args: files('test_released.py'), kwargs: cli_test)

formats = files('test_formats.py')
test(
  'formats',
  python,
  args: [formats, 'Directives', 'Strays', 'Literals', 'Text'],
  kwargs: cli_test,
)
if is_plain_build
  test('large-formats', python, args: [formats, 'Large'], suite: 'plain', kwargs: cli_test)
endif
