library_sources += files(
  'builder.c',
)
library_sources += custom_target(
  input: 'runner.py',
  output: 'runner_text.c',
  command: [embed, 'python_runner_files', '@OUTPUT@', '@INPUT@'],
)
