# The program and the C++ library, for the CPU: rattler-build build --recipe conda --channel conda-forge
context:
  version: 0.1.0

package:
  name: manychain
  version: ${{ version }}

source:
  path: ..

build:
  number: 0
  skip: win # the kernels use vector extensions that MSVC lacks
  script:
    - cmake -S . -B build-conda -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="${PREFIX}"
      -DMANYCHAIN_BUILD_TESTS=OFF -DMANYCHAIN_CUDA=OFF -DMANYCHAIN_MPI=OFF -DMANYCHAIN_LARGE_UNITS=ON
    - cmake --build build-conda --target manychain_cli --parallel "${CPU_COUNT}"
    - cmake --install build-conda --strip

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.22
    - ninja
  host:
    - cli11
    - eigen
    - fmt
    - libboost-headers
    - nlohmann_json
    - xxhash
  ignore_run_exports: # they serve as headers alone
    from_package: [fmt, xxhash]

tests:
  - package_contents:
      bin: [manychain]
      include: [manychain/manychain.hpp]
      files: [lib/libmanychain.a]
  - script:
      - cd "${PREFIX}/share/doc/manychain/examples/models/failures"
      - manychain run model.bug --data data.R

about:
  summary: Samples BUGS/JAGS models on many Markov chains at once
  license: MIT
  license_file: LICENSE
