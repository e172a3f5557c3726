name: d3pm-student
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8
  - jupyterlab>=4.2
  - matplotlib-base>=3.8
  - numpy>=1.26
  - pytorch>=2.6
  - tqdm>=4.66
