if is_plain_build
  foreach name : ['commands', 'figures']
    test('docs-' + name, python, args: files('test_@0@.py'.format(name)), suite: 'plain', kwargs: cli_test)
  endforeach
endif
