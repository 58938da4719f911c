test('files', python, args: files('test_files.py'), kwargs: cli_test)
