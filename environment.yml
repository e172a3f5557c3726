# From this folder: conda env create -f environment.yml
name: d3pm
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
  - pip
  - pip:
      - --editable .[test]
