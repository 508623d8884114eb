#pragma once

// For workloads.cu: its few device calls on the first OpenCL device. The build gives KERNELS, the path of workloads.cl.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

inline void require(cl_int status) {
    if (status == CL_SUCCESS) return;
    std::fprintf(stderr, "OpenCL error %d\n", status);
    std::exit(1);
}

struct OpenCl {
    OpenCl() {
        cl_platform_id platform = nullptr;
        cl_device_id device = nullptr;
        require(clGetPlatformIDs(1, &platform, nullptr));
        require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, device, 0, nullptr);
        std::ifstream file(KERNELS);
        const std::string source(std::istreambuf_iterator<char>(file), {});
        const char* text = source.c_str();
        program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
        require(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    }
    cl_context context;
    cl_command_queue queue;
    cl_program program;
};
inline const OpenCl openCl;

using Buffer = cl_mem;

inline Buffer upload(const std::vector<float>& values) {
    return clCreateBuffer(openCl.context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                          const_cast<float*>(values.data()), nullptr);
}

inline void download(Buffer buffer, std::vector<float>& values) {
    require(clEnqueueReadBuffer(openCl.queue, buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data(), 0,
                                nullptr, nullptr));
}

inline void release(Buffer buffer) { clReleaseMemObject(buffer); }
inline void waitForDevice() { require(clFinish(openCl.queue)); }

template <typename... Arguments>
void launch(const char* name, std::size_t width, std::size_t height, const Arguments&... arguments) {
    static const cl_kernel kernel = clCreateKernel(openCl.program, name, nullptr);  // A run has one workload.
    cl_uint index = 0;
    (require(clSetKernelArg(kernel, index++, sizeof(arguments), &arguments)), ...);
    const std::size_t all[]{width, height};
    const std::size_t group[]{height > 1 ? 16U : 256U, height > 1 ? 16U : 1U};
    require(clEnqueueNDRangeKernel(openCl.queue, kernel, 2, nullptr, all, group, 0, nullptr, nullptr));
}

#define LAUNCH(kernel, ...) launch(#kernel, __VA_ARGS__)
