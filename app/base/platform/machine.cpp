#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <unistd.h>

#include <cstdlib>

#include "base/platform.hpp"

namespace warploupe {

std::size_t physicalMemoryBytes() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)); }

std::string cLibraryVersion() { return gnu_get_libc_version(); }

bool runsUnderWsl() { return std::getenv("WSL_DISTRO_NAME") != nullptr; }

bool runsUnderWayland() { return std::getenv("WAYLAND_DISPLAY") != nullptr; }

bool displayIsRemote() {
    const char* display = std::getenv("DISPLAY");
    return display != nullptr && display[0] != ':' && display[0] != '\0';
}

void* findOptionalFunction(const char* library, const char* name) {
    void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return handle != nullptr ? dlsym(handle, name) : nullptr;
}

}  // namespace warploupe
