# NAME.c feeds one reader, and NAME/ holds its seeds and every input that once broke it. With KILN_FUZZ the
# programs are libFuzzer's; without, they only replay the files that they are given.
function(kiln_add_fuzzer name library)
  set(target fuzz_${name})
  add_executable(${target} ${name}.c scratch.c)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${target} PRIVATE ${library})
  if(KILN_FUZZ)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${target} PRIVATE replay.c)
  endif()
  file(GLOB inputs CONFIGURE_DEPENDS ${name}/*)
  add_test(NAME ${target} COMMAND ${target} ${inputs})
  add_dependencies(kiln_unit_tests ${target})
endfunction()

kiln_add_fuzzer(job kiln_input)
kiln_add_fuzzer(result kiln_result)
