test('includes', python, args: files('test_includes.py'), kwargs: c_test)
test('names', python, args: files('test_names.py'), kwargs: c_test)
foreach name : ['mishaps', 'threads']
  test(name, python, args: files('test_@0@.py'.format(name)), kwargs: cli_test)
endforeach

if is_plain_build
  foreach name : ['install', 'limits']
    test(name, python, args: files('test_@0@.py'.format(name)), suite: 'plain', kwargs: cli_test)
  endforeach
endif
