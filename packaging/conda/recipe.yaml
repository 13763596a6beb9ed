# rattler-build build --recipe packaging/conda
context:
  version: 1.1.0

recipe:
  name: anygpu
  version: ${{ version }}

source:
  path: ../..

outputs:
  - package:
      name: libanygpu
    build:
      script:
        - cmake -S . -B build -G Ninja $CMAKE_ARGS -DANYGPU_EXAMPLES=OFF -DANYGPU_STATIC=OFF
        - cmake --build build --target install
    requirements:
      build: ["${{ compiler('c') }}", "${{ stdlib('c') }}", cmake, ninja]
      host: [opencl-headers]
      run_exports: ["${{ pin_subpackage('libanygpu', upper_bound='x') }}"]
    tests:
      - script:
          - test "$(anygpu --version)" = "anygpu ${{ version }}"
          - anygpu devices | grep opencl:0
        requirements:
          run: [pocl-cpu]

  - package:
      name: anygpu
    build:
      python:
        version_independent: true # The extension keeps to Python's stable ABI.
      script:
        - $PYTHON -m pip install --no-deps --no-build-isolation .
        - rm $PREFIX/bin/anygpu # libanygpu has the command.
    requirements:
      build: ["${{ compiler('c') }}", "${{ stdlib('c') }}", cmake, ninja]
      host: [python 3.11.*, python-abi3, pip, scikit-build-core, opencl-headers]
      run: [python, numpy >=1.23, "${{ pin_subpackage('libanygpu', exact=True) }}"]
    tests:
      - script:
          - python -c "import anygpu as ag; assert ag.reduce(ag.Context().array([1, 2, 3])) == 6"
        requirements:
          run: [pocl-cpu]

about:
  summary: One API for GPU kernels on CUDA and OpenCL
  license: MIT
  license_file: LICENSE
