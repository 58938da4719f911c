foreach name : ['time_command', 'time_run']
  executable(name, name + '.c', dependencies: core_dep)
endforeach
