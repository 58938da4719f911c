foreach name : ['time_command', 'time_loop']
  executable(name, name + '.c', dependencies: core_dep)
endforeach
