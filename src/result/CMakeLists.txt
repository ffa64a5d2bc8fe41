file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(kiln_result STATIC ${sources})
target_include_directories(kiln_result SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS})
target_link_libraries(kiln_result PUBLIC kiln_base OpenMP::OpenMP_C ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES})
# Fused multiply-adds would make the moments' last bits depend on how kiln was built.
target_compile_options(kiln_result PRIVATE -ffp-contract=off)
