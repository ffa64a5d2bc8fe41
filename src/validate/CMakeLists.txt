file(GLOB suite_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/jobs/validation/*)
add_custom_command(OUTPUT suite_files.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${suite_files}" -DOUTPUT=suite_files.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${suite_files} embed.cmake
  COMMENT "Embedding jobs/validation"
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kiln_validate STATIC ${sources} suite_files.c)
target_link_libraries(kiln_validate PUBLIC kiln_run kiln_result)
