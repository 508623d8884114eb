// Linked into the sanitized program by tests/soak.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

extern "C" std::size_t __sanitizer_get_current_allocated_bytes();

// No library is unloaded, so that a leak in the graphics driver can still be named at the end.
extern "C" int dlclose(void*) { return 0; }

// Keeps the bytes in use in the file that SOAK_HEAP names. The process's size would also count the sanitizer's own
// records, which grow with every new call stack.
[[gnu::constructor]] static void reportHeap() {
    const char* path = std::getenv("SOAK_HEAP");
    if (path == nullptr) return;
    std::thread([path] {
        for (const std::string draft = std::string(path) + ".part";;) {
            std::ofstream(draft) << __sanitizer_get_current_allocated_bytes();
            std::rename(draft.c_str(), path);
            std::this_thread::sleep_for(std::chrono::milliseconds(500));
        }
    }).detach();
}
