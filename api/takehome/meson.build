library_sources += files(
  'builder.c',
  'reply.c',
)
library_sources += custom_target(
  input: ['_bundles.py', '_lines.py', '_marks.py', 'runner.py'],
  output: 'runner_text.c',
  command: [embed, 'python_runner_files', '@OUTPUT@', '@INPUT@'],
)
