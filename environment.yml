# From the checkout: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: rhythmlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - c-compiler # pysptk builds from source
  - make
  - pip
  - pip:
      - -c constraints.txt
      - -e .[dev,lab]
