# tools/fuzz builds these with libFuzzer. Otherwise each is a test, which replays its corpus.
fuzzer_flags = get_option('fuzz') ? ['-fsanitize=fuzzer'] : []
harness = static_library(
  'fuzz',
  'fuzz.c',
  get_option('fuzz') ? [] : 'replay.c',
  dependencies: core_dep,
)

foreach name : ['assembly', 'json', 'pack', 'plan', 'run', 'source', 'yaml']
  target = executable(
    name,
    name + '.c',
    link_whole: harness,
    link_args: ['-Wl,--wrap=source_read', fuzzer_flags],
    dependencies: core_dep,
  )
  corpus = meson.current_source_dir() / 'corpus' / name
  test('fuzz-' + name, target, args: corpus, kwargs: c_test)
endforeach
