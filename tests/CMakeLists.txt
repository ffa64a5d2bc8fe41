add_custom_target(kiln_unit_tests)
add_dependencies(kiln_unit_tests kiln_modules)
add_subdirectory(fuzz)

pkg_check_modules(CHECK IMPORTED_TARGET check)
if(NOT CHECK_FOUND)
  message(STATUS "Check was not found, so the unit tests are not built")
  return()
endif()

# tests/unit/FOLDER/NAME.c is one Check program that tests src/FOLDER. It defines add_tests().
add_library(kiln_test_main STATIC unit/main.c unit/sampler.c)
target_link_libraries(kiln_test_main PUBLIC kiln_settings PkgConfig::CHECK)
target_include_directories(kiln_test_main PUBLIC unit)

file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/*.c)
foreach(source ${unit_tests})
  string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1" folder ${source})
  string(REGEX REPLACE "(.*)/(.*)\\.c" "test_\\1_\\2" name ${source})
  if(folder STREQUAL transport)
    set(folder scene) # transport is headers only, and scene builds its tables
  endif()
  add_executable(${name} unit/${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE kiln_test_main kiln_${folder})
  add_test(NAME ${name} COMMAND ${name})
  add_dependencies(kiln_unit_tests ${name})
endforeach()
add_subdirectory(faults)
