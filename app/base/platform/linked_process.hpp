#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace warploupe {

struct ProcessEnd {
    int status = 0;
    std::string signal;          // "Segmentation fault". Empty if it exited.
    bool isInterrupted = false;  // By Ctrl-C, or a request to terminate.
};

// A child that exchanges messages with this process, and shares memory with it. Destroying this kills it.
class LinkedProcess {
public:
    static constexpr std::size_t maxOutputBytes = 4 << 20;
    static constexpr std::size_t memoryBytes = std::size_t{1} << 40;  // Sparse.

    struct Start {
        std::string executable;
        std::vector<std::string> words;  // Its name, then its arguments.
        // With an `input`, that is its standard input and its output is kept. Without, it has our own streams.
        std::optional<std::string> input;
        std::vector<std::string> variables;  // "NAME=VALUE", besides our own.
        // Where it finds the link.
        int socketDescriptor;
        int memoryDescriptor;
    };
    LinkedProcess(Start start, std::stop_token stop);
    ~LinkedProcess();
    LinkedProcess(const LinkedProcess&) = delete;
    LinkedProcess& operator=(const LinkedProcess&) = delete;

    void send(const void* message, std::size_t bytes) const;
    // False if it ended, or a stop was requested, before a message of that size came.
    bool receive(void* message, std::size_t bytes);

    std::byte* memory() const { return memory_; }
    // Gives a part of that back to the system.
    static void discard(std::byte* start, std::size_t bytes);

    // Waits for the end, or kills it once a stop is requested.
    ProcessEnd wait();
    const std::string& output() const { return output_; }

private:
    void drainOutput();

    std::stop_token stop_;
    int process_ = 0;
    int socket_ = -1;
    int outputPipe_ = -1;
    std::byte* memory_ = nullptr;
    std::string output_;
    std::vector<int> descriptors_;
};

}  // namespace warploupe
