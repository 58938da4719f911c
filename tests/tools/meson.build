test('includes', python, args: files('test_includes.py'), kwargs: c_test)
test('names', python, args: files('test_names.py'), kwargs: c_test)
test('mishaps', python, args: files('test_mishaps.py'), kwargs: cli_test)
if get_option('b_sanitize') == 'thread'
  test('threads', python, args: files('test_threads.py'), kwargs: cli_test)
endif

if is_plain_build
  foreach name : ['install', 'limits']
    test(name, python, args: files('test_@0@.py'.format(name)), suite: 'plain', kwargs: cli_test)
  endforeach
endif
