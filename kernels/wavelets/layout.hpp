#pragma once

#include "../address_mode.hpp"

constexpr int maxTaps = 102;  // coif17.

// What lies outside a signal, with PyWavelets' names. For a b c:
enum class Extension {
    Zero,           //  0  0 | a b c |  0  0
    Constant,       //  a  a | a b c |  c  c
    Symmetric,      //  b  a | a b c |  c  b
    Periodic,       //  b  c | a b c |  a  b
    Smooth,         // The slope at each end continues.
    Periodization,  // Periodic once an odd length has had its last sample repeated, with no extra coefficients.
    Reflect,        //  c  b | a b c |  b  a
    Antisymmetric,  // -b -a | a b c | -c -b
    Antireflect,    // Turned half a circle about each end sample.
};

enum class Along { Rows, Columns };

// Coefficient k is the sum over j of filter[j] * x[2k + analysisShift - j].
HOST_AND_DEVICE inline int analysisShift(int taps, Extension mode) {
    return mode == Extension::Periodization ? taps / 2 : 1;
}

// Sample n is the sum over k of filter[n + synthesisShift - 2k] * coefficient[k], for both filters.
HOST_AND_DEVICE inline int synthesisShift(int taps, Extension mode) { return taps - 1 - analysisShift(taps, mode); }

// A block of the tuned kernels has a thread for each of 256 columns of the image.
constexpr int tileThreads = 256;

// While some blocks wait for their loads, others must be computing. This bounds the registers so that enough fit.
HOST_AND_DEVICE constexpr int tileBlocksPerMultiprocessor(int channels, bool whole) {
    if (channels > 1) return 2;
    return whole ? 5 : 4;
}

// The subband columns that a block completes: what the filter's overlap leaves, in whole 32-byte sectors.
HOST_AND_DEVICE inline int tileColumns(int taps) { return (tileThreads + 2 - taps) / 2 / 8 * 8; }

// The subband rows that a block completes. Each costs registers, and colour four times as many.
HOST_AND_DEVICE constexpr int tileRows(int channels) { return channels == 1 ? 8 : 4; }

// The kernels that do two levels at once walk down strips of the image, 16 rows in each turn. Eight warps cover a
// strip, so that each row of a subband is written in whole cache lines, and a ninth covers what the filters overlap.
constexpr int turnRows = 16;
constexpr int stripWidth = 256;
constexpr int stripThreads = stripWidth + 32;
constexpr int stripsPerMultiprocessor = 2;  // More would drift apart, and memory is fastest when they keep in step.
