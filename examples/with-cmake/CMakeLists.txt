cmake_minimum_required(VERSION 3.21)
project(norms LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_program(CYTHON cython REQUIRED)

add_custom_command(
  OUTPUT norms.c
  COMMAND "${CYTHON}" -M --output-file "${CMAKE_CURRENT_BINARY_DIR}/norms.c" "${CMAKE_CURRENT_SOURCE_DIR}/norms.pyx"
  DEPFILE norms.c.dep
  VERBATIM)
python_add_library(norms MODULE norms.c WITH_SOABI)
install(TARGETS norms DESTINATION .)
