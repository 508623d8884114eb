#include <cstdio>

#include "scale.h"

int main() { printf("%d %s\n", scaleOnDevice(BASE), __FILE__); }
