find_package(Catch2 3 REQUIRED)
# Quicker to build, and the time goes on the code under test.
add_header_set(tests OPTIONS -O0 HEADERS <catch2/catch_test_macros.hpp> ${PROJECT_SOURCE_DIR}/app/device/device_image.hpp)
target_link_libraries(tests_headers PRIVATE Catch2::Catch2)

# Kernels that only the tests launch. test::resource("name.ptx") and "name.debug.ptx" give their PTX.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
foreach(kernel IN LISTS kernels)
    cuda_ptx(${kernel} compiled)
endforeach()
embed_files(test_resources warploupe::test ${compiled} ${kernels})

file(GLOB sources CONFIGURE_DEPENDS unit/support/*.cpp)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC unit/support)
target_link_libraries(test_support PUBLIC device test_resources Catch2::Catch2WithMain)
use_header_set(test_support tests)

# add_tests(FOLDER [OTHER...]): unit/FOLDER as the program FOLDER_tests. The others help to set its cases up.
function(add_tests folder)
    file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE ${folder} ${ARGN} test_support)
    use_header_set(${folder}_tests tests)
    add_test(NAME ${folder} COMMAND ${folder}_tests WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

add_tests(image)
add_tests(ptx)
add_tests(simulator)
add_tests(device labs prebuilt CUDA::cudart_static)
add_dependencies(device_tests warploupe)  # It is the card's child process.
add_tests(timeline labs prebuilt)
add_tests(analysis labs prebuilt)
add_tests(compiler prebuilt)
add_tests(capture labs prebuilt)
add_tests(labs prebuilt)
add_tests(session prebuilt)
add_tests(ui prebuilt)

# All of each folder is linked with only the folders under it, so a call in the wrong direction does not link.
file(CONFIGURE OUTPUT empty_main.cpp CONTENT "int main() {}\n")
add_library(empty_main STATIC ${CMAKE_CURRENT_BINARY_DIR}/empty_main.cpp)
foreach(folder IN LISTS folders)
    add_executable(${folder}_alone $<TARGET_OBJECTS:${folder}>)
    target_link_libraries(${folder}_alone PRIVATE ${folder} empty_main $<LINK_LIBRARY:WHOLE_ARCHIVE,no_prebuilt_resources>)
    set_target_properties(${folder}_alone PROPERTIES RUNTIME_OUTPUT_DIRECTORY alone)
endforeach()
