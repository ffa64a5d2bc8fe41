set(revision ${CMAKE_CURRENT_BINARY_DIR}/revision.c)
add_custom_target(kiln_revision BYPRODUCTS ${revision} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${revision} -P ${PROJECT_SOURCE_DIR}/cmake/revision.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kiln_base STATIC ${sources} ${revision})
add_dependencies(kiln_base kiln_revision)
target_link_libraries(kiln_base PUBLIC kiln_settings ${CMAKE_DL_LIBS})
set_source_files_properties(splat_sums.c PROPERTIES COMPILE_OPTIONS "-ftree-vectorize")
# Fused multiply-adds would make the moments' last bits depend on how kiln was built.
set_source_files_properties(moments.c PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fopenmp-simd")
