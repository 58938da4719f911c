executable('tour', 'tour.c', dependencies: libvliw_dep)

examples_folder = get_option('datadir') / 'vliw' / 'examples'
install_data('tour.c', '../programs/cycles.yaml', install_dir: examples_folder)
foreach folder : ['descents', 'kernels', 'retrieval', 'treewalk']
  install_subdir('../programs' / folder, install_dir: examples_folder)
endforeach
