# A library of every .cpp in the given folders.
function(add_layer name)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/app ${PROJECT_SOURCE_DIR}/kernels)
    target_link_libraries(${name} PUBLIC fmt::fmt)
    # Most of our files compile faster than the headers that they include, so they go in batches.
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20)
endfunction()

add_layer(simulator base ptx simulator)
set_target_properties(simulator PROPERTIES UNITY_BUILD_BATCH_SIZE 8)  # Here the time goes on optimising.
target_link_libraries(simulator PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
# Every simulated operation rounds once, whichever instruction set it is compiled for. The rest lets loops vectorise.
target_compile_options(simulator PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math $<$<CONFIG:Release>:-O3>)

# All but the window: no OpenGL, GLFW or ImGui.
add_layer(engine image device analysis timeline labs capture)
cuda_object(engine ${CMAKE_CURRENT_SOURCE_DIR}/analysis/pixel_algorithms.cu)
target_link_libraries(engine PUBLIC simulator CUDA::cudart_static PRIVATE resources vips libzip::zip reproc++)

add_subdirectory(prebuild)

add_layer(window render ui)
target_link_libraries(window PUBLIC engine imgui::imgui PRIVATE ${IMPLOT_LIBRARY} glfw glad::glad nlohmann_json::nlohmann_json
    Fontconfig::Fontconfig Freetype::Freetype PNG::PNG vips)
target_compile_options(window PRIVATE $<$<CONFIG:Release>:-O1>)  # It waits for people, and builds a third faster.

add_layer(bench ${PROJECT_SOURCE_DIR}/bench)
target_include_directories(bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench PRIVATE engine TBB::tbb nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(warploupe ${sources})
target_include_directories(warploupe PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(warploupe PRIVATE WARPLOUPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(warploupe PRIVATE window bench prebuilt CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 and JSON are slow to optimise.
set_target_properties(warploupe PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20)
target_compile_options(warploupe PRIVATE -O0)
