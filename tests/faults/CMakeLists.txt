# kiln-planted is kiln with the fault that KILN_FAULT names. The production sources know nothing of it: the
# headers under transport/ here shadow and wrap those of the same name, and the linker wraps two functions.
add_library(kiln_faults OBJECT fault.c)
target_include_directories(kiln_faults BEFORE PUBLIC .)
target_link_libraries(kiln_faults PUBLIC kiln_settings)

file(GLOB cli_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/*.c)
set(kernel ${PROJECT_SOURCE_DIR}/src/device/cpu_kernel.c)
add_executable(kiln-planted wrapped.c ${cli_sources} ${kernel} ${PROJECT_SOURCE_DIR}/src/device/cpu.c)
set_source_files_properties(${kernel} PROPERTIES COMPILE_DEFINITIONS "KILN_LANES=4;KILN_KERNEL=kernel_baseline")
target_compile_definitions(kiln-planted PRIVATE KILN_HAS_BASELINE)
target_link_libraries(kiln-planted PRIVATE kiln_faults kiln_validate)
target_link_options(kiln-planted PRIVATE LINKER:--wrap=scene_build,--wrap=device_trace)

if(TARGET kiln_test_main)
  add_executable(test_planted_hexagon hexagon.c)
  set_target_properties(test_planted_hexagon PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(test_planted_hexagon PRIVATE kiln_faults kiln_test_main)
  add_test(NAME test_planted_hexagon COMMAND test_planted_hexagon)
  add_dependencies(kiln_unit_tests test_planted_hexagon)
endif()
