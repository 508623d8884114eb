#pragma once

// Collects the visible part of a buffer, at about the screen's resolution, for OpenGL to colour.
// However large the image is, no more than this ever moves to the window.

#include <cstddef>

#include "../address_mode.hpp"

enum class GatherSource { Floats, Bytes, Integers };

struct Gather {
    const char* in;
    std::size_t inPitch;  // In bytes, like outPitch.
    int width, height, channels;
    GatherSource source;
    int channel;  // Integers only: the one to take.
    AddressMode address;
    // Texel (i, j) of the output stands for the step x step pixels from (left + i * step, top + j * step).
    int left, top, step, columns, rows;
    int samples;  // It is the mean of samples x samples of them.
    char* out;    // int for Integers, and otherwise as many floats as there are channels.
    std::size_t outPitch;
};

template <int Channels>
HOST_AND_DEVICE inline void gatherMean(const Gather& job, int i, int j) {
    float sum[Channels] = {};
    const int spacing = job.step / job.samples;
    for (int row = 0; row < job.samples; ++row) {
        const int y = addressIndex(job.top + j * job.step + row * spacing, job.height, job.address);
        for (int column = 0; column < job.samples && y >= 0; ++column) {
            const int x = addressIndex(job.left + i * job.step + column * spacing, job.width, job.address);
            if (x < 0) continue;
            const char* line = job.in + y * job.inPitch;
            if (job.source == GatherSource::Floats) {
                for (int c = 0; c < Channels; ++c) sum[c] += reinterpret_cast<const float*>(line)[x * Channels + c];
            } else {
                for (int c = 0; c < Channels; ++c)
                    sum[c] += float(static_cast<unsigned char>(line[x * Channels + c])) / 255;
            }
        }
    }
    float* out = reinterpret_cast<float*>(job.out + j * job.outPitch);
    for (int c = 0; c < Channels; ++c) out[i * Channels + c] = sum[c] / float(job.samples * job.samples);
}

HOST_AND_DEVICE inline void gatherTexel(const Gather& job, int i, int j) {
    if (job.source == GatherSource::Integers) {
        const int x = addressIndex(job.left + i * job.step, job.width, AddressMode::Clamp);
        const int y = addressIndex(job.top + j * job.step, job.height, AddressMode::Clamp);
        const int* line = reinterpret_cast<const int*>(job.in + y * job.inPitch);
        reinterpret_cast<int*>(job.out + j * job.outPitch)[i] = line[x * job.channels + job.channel];
    } else if (job.channels == 1) {
        gatherMean<1>(job, i, j);
    } else {
        gatherMean<4>(job, i, j);
    }
}
