#pragma once

constexpr int factor = 3;
int scaleOnDevice(int value);
