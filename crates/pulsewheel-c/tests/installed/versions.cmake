# Which requests the package under PREFIX answers. Run it with cmake -DPREFIX=.. -P.
cmake_minimum_required(VERSION 3.19)

# A script may not add targets, so the version file gets an empty package beside it.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/versions")
file(COPY "${PREFIX}/lib/cmake/pulsewheel/pulsewheel-config-version.cmake" DESTINATION "${folder}")
file(WRITE "${folder}/pulsewheel-config.cmake" "")

function(expect outcome)
    find_package(pulsewheel ${ARGN} QUIET PATHS "${folder}" NO_DEFAULT_PATH)
    if(NOT pulsewheel_FOUND EQUAL outcome)
        message(FATAL_ERROR "asking for '${ARGN}' gave ${pulsewheel_FOUND}")
    endif()
endfunction()

find_package(pulsewheel REQUIRED PATHS "${folder}" NO_DEFAULT_PATH)
set(ours ${pulsewheel_VERSION})

expect(1 0.0.1)
expect(1 ${ours})
expect(0 ${ours}.1)
expect(1 ${ours} EXACT)
expect(0 0.0.1 EXACT)
expect(1 0.0.1...${ours})
expect(0 0.0.1...<${ours})
expect(1 0.0.1...<999)
expect(0 0.0.1...0.0.2)

set(CMAKE_SIZEOF_VOID_P 2)
expect(0)
