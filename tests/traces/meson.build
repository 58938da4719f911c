test('lines', python, args: files('test_lines.py'), suite: 'viewer', kwargs: cli_test)
test('trace', python, args: files('test_trace.py'), suite: 'viewer', kwargs: cli_test)
test('view', python, args: files('test_view.py'), suite: 'viewer', kwargs: cli_test)

# The browser tests need `npm ci`, which tools/test runs.
node = find_program('node', required: false)
if is_plain_build and node.found() and fs.exists('node_modules/puppeteer-core')
  foreach name, suites : {
    'chromium': ['reading', 'keyboard', 'search', 'explanations', 'reload'],
    'firefox': ['reading', 'reload'],
  }
    test(
      'page-' + name,
      node,
      args: [files('test_page.js'), name] + suites,
      suite: ['viewer', 'plain'],
      kwargs: cli_test,
    )
  endforeach
endif
