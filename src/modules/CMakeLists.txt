# One module for each optional library. The folder that loads a module declares its table, in a *_module.h.
enable_language(CXX)

pkg_check_modules(OIIO IMPORTED_TARGET OpenImageIO)
if(OIIO_FOUND)
  kiln_add_module(images SOURCES images.cpp LIBRARIES PkgConfig::OIIO)
endif()

pkg_check_modules(ASSIMP IMPORTED_TARGET assimp)
if(ASSIMP_FOUND)
  kiln_add_module(meshes SOURCES meshes.c LIBRARIES PkgConfig::ASSIMP)
endif()

find_package(embree QUIET)
if(embree_FOUND AND embree_VERSION_MAJOR GREATER_EQUAL 3)
  kiln_add_module(embree SOURCES embree.c LIBRARIES embree)
  target_compile_definitions(kiln_module_embree PRIVATE KILN_EMBREE_VERSION=${embree_VERSION_MAJOR})
endif()

# Debian's OpenVDB has neither a pkg-config file nor a CMake package on the search path.
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h)
find_library(OPENVDB_LIBRARY openvdb)
find_package(TBB CONFIG QUIET)
find_library(IMATH_LIBRARY Imath) # for its half floats, if it was built with them
if(OPENVDB_INCLUDE_DIR AND OPENVDB_LIBRARY AND TBB_FOUND)
  add_library(kiln_openvdb INTERFACE)
  target_include_directories(kiln_openvdb SYSTEM INTERFACE ${OPENVDB_INCLUDE_DIR})
  target_link_libraries(kiln_openvdb INTERFACE ${OPENVDB_LIBRARY} TBB::tbb $<$<BOOL:${IMATH_LIBRARY}>:${IMATH_LIBRARY}>)
  target_compile_options(kiln_openvdb INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-O1>) # its headers compile slowly
  kiln_add_module(vdb SOURCES vdb.cpp ../scene/voxels.c LIBRARIES kiln_openvdb)
endif()
