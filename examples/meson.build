executable('tour', 'tour.c', dependencies: libvliw_dep)

examples_folder = get_option('datadir') / 'vliw' / 'examples'
install_data('tour.c', '../programs/cycles.yaml', install_dir: examples_folder)
install_subdir('../programs/treewalk', install_dir: examples_folder)
install_subdir('../programs/retrieval', install_dir: examples_folder, exclude_files: 'measure.py')
