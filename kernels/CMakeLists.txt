file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.cuh *.hpp)
foreach(source IN LISTS sources)
    cuda_kernel(${source} compiled)
endforeach()

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
file(GLOB gallery CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/gallery/*.cu ${PROJECT_SOURCE_DIR}/assets/gallery/*.txt)
embed_files(resources warploupe ${gallery} ${PROJECT_SOURCE_DIR}/assets/first_kernel.cu
    ${compiled} ${sources} ${headers} ${shaders} ${FONT_FILES} ${PROJECT_SOURCE_DIR}/assets/wavelets.txt)
