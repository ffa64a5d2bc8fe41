# One module for each optional library. A module may use base/ and the types of scene/.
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
