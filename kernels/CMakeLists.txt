file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.cuh *.hpp)
foreach(source IN LISTS sources)
    cuda_kernel(${source} compiled)
endforeach()

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
embed_files(resources warploupe
    ${compiled} ${sources} ${headers} ${shaders} ${FONT_FILES} ${PROJECT_SOURCE_DIR}/assets/wavelets.txt)
