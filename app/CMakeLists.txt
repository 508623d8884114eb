# One library a folder, from the bottom up. docs/architecture.md has the picture.

# Most files compile faster than the standard headers that they include, so those are compiled once.
set(standard_headers <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <cstring> <deque> <filesystem> <functional>
    <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span> <stop_token> <string> <thread> <unordered_map> <variant>
    <vector> <fmt/format.h>)
set(standard_headers ${standard_headers} PARENT_SCOPE)

# add_folder(NAME ON FOLDER... [USES LIBRARY...]): every .cpp in the folder, on top of the folders that it may call.
# A folder with compiler options of its own needs its own precompiled headers. The others use those of HEADERS_OF, or base.
function(add_folder name)
    cmake_parse_arguments(PARSE_ARGV 1 folder "" "PATH;HEADERS_OF" "ON;USES")
    if(NOT folder_PATH)
        set(folder_PATH ${name})
    endif()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder_PATH}/*.cpp)
    list(FILTER sources EXCLUDE REGEX /main\\.cpp$)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${folder_ON} PRIVATE ${folder_USES})
    if(NOT folder_HEADERS_OF)
        set(folder_HEADERS_OF base)
    endif()
    if(folder_HEADERS_OF STREQUAL name)
        target_precompile_headers(${name} PRIVATE ${standard_headers})
    else()
        target_precompile_headers(${name} REUSE_FROM ${folder_HEADERS_OF})
    endif()
    set(folders ${folders} ${name} PARENT_SCOPE)
endfunction()

# Only the files under these folders can include CUDA's headers. All others call through plain ones.
function(show_cuda_headers_to folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE options)
    list(REMOVE_ITEM options -isystem/usr/include)  # A distribution's toolkit. Naming that folder breaks #include_next.
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

add_folder(base USES resources TBB::tbb utf8proc::utf8proc ${CMAKE_DL_LIBS})
target_include_directories(base PUBLIC ${PROJECT_SOURCE_DIR}/app ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(base PUBLIC fmt::fmt)

add_folder(image ON base USES libzip::zip PNG::PNG JPEG::JPEG TIFF::TIFF GIF::GIF ${WEBP_LIBRARY} ${WEBP_DEMUX_LIBRARY}
    OpenEXR::OpenEXR)
add_folder(ptx ON base)

add_folder(simulator HEADERS_OF simulator ON ptx USES xbyak::xbyak)
# Every simulated operation rounds once, whichever instruction set it is compiled for. The rest lets loops vectorise.
target_compile_options(simulator PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math $<$<CONFIG:Release>:-O3>)

add_folder(device ON simulator image USES reproc++)
target_link_libraries(device PRIVATE $<LINK_ONLY:CUDA::cudart_static>)
show_cuda_headers_to(device/cuda)
cuda_object(device ${CMAKE_CURRENT_SOURCE_DIR}/device/cuda/pixel_algorithms.cu)

add_folder(timeline ON device)

add_folder(analysis ON timeline)

add_folder(compiler ON analysis USES reproc++ libdwarf::dwarf)
add_folder(capture ON compiler)
show_cuda_headers_to(capture/runtime)
add_subdirectory(prebuild)

add_folder(labs ON capture)
add_folder(session HEADERS_OF session ON labs USES nlohmann_json::nlohmann_json)
target_precompile_headers(session PRIVATE session/commands.hpp session/workspace.hpp)

add_folder(render ON labs imgui::imgui USES glfw glad::glad PNG::PNG)
add_folder(ui HEADERS_OF session ON render session USES ${IMPLOT_LIBRARY} nlohmann_json::nlohmann_json Fontconfig::Fontconfig Freetype::Freetype)

add_folder(bench PATH ${PROJECT_SOURCE_DIR}/bench ON labs USES TBB::tbb nlohmann_json::nlohmann_json)
target_link_libraries(bench PRIVATE CUDA::cudart_static)  # It times CUDA's own copies, and NPP.
target_include_directories(bench PUBLIC ${PROJECT_SOURCE_DIR})
add_executable(record_bench EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/programs/main.cpp)
target_link_libraries(record_bench PRIVATE capture prebuilt)

add_folder(cli HEADERS_OF cli ON ui bench USES nlohmann_json::nlohmann_json)
target_compile_definitions(cli PUBLIC WARPLOUPE_VERSION="${PROJECT_VERSION}")

# These wait for people, and build a third faster.
foreach(folder session ui cli)
    target_compile_options(${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

add_executable(warploupe cli/main.cpp)
target_link_libraries(warploupe PRIVATE cli prebuilt CLI11::CLI11)
target_compile_options(warploupe PRIVATE -O0)  # CLI11 is slow to optimise.

set(folders ${folders} PARENT_SCOPE)
