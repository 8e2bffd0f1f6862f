# A C++ game that finds an installed pulsewheel.
cmake_minimum_required(VERSION 3.16)
project(game CXX)

find_package(pulsewheel 0.1 REQUIRED)
find_package(pulsewheel REQUIRED) # as a subproject might

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Werror -pedantic)

add_executable(shared game.cpp)
target_link_libraries(shared PRIVATE pulsewheel::pulsewheel)

add_executable(static game.cpp)
target_link_libraries(static PRIVATE pulsewheel::pulsewheel_static)
