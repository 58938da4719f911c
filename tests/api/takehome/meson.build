test('builders', python, args: files('test_builders.py'), kwargs: cli_test)
