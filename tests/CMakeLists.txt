find_package(Catch2 3 REQUIRED)

# Kernels that only the tests launch. test::resource("name.ptx") and "name.debug.ptx" give their PTX.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
foreach(kernel IN LISTS kernels)
    cuda_ptx(${kernel} compiled)
endforeach()
embed_files(test_resources warploupe::test ${compiled} ${kernels})

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(warploupe_tests ${sources})
target_link_libraries(warploupe_tests PRIVATE window prebuilt test_resources Catch2::Catch2WithMain)
target_compile_options(warploupe_tests PRIVATE -O0)  # Quicker to build, and the time goes on the code under test.
set_target_properties(warploupe_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
add_dependencies(warploupe_tests warploupe)  # It is the child process of some.
add_test(NAME unit COMMAND warploupe_tests WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
