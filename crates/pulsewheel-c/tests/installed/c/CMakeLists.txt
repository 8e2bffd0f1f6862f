# A C game that finds an installed pulsewheel, and takes its event queue from the drop-in.
cmake_minimum_required(VERSION 3.16)
project(game C)

find_package(pulsewheel 0.1 REQUIRED)
find_file(DROP_IN dg_event.c PATH_SUFFIXES share/pulsewheel)
get_filename_component(drop_in_folder "${DROP_IN}" DIRECTORY)

set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra -Werror -pedantic)
add_compile_definitions(PACKAGE_VERSION="${pulsewheel_VERSION}")
include_directories("${drop_in_folder}")

add_executable(shared game.c "${DROP_IN}")
target_link_libraries(shared PRIVATE pulsewheel::pulsewheel ${CMAKE_DL_LIBS})

add_executable(static game.c "${DROP_IN}")
target_link_libraries(static PRIVATE pulsewheel::pulsewheel_static)
