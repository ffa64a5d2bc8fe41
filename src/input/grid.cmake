target_include_directories(kiln_input SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
target_link_libraries(kiln_input PRIVATE ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES})
