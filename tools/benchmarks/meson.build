executable('time_loop', 'time_loop.c', dependencies: core_dep)
