#include "base/platform/linked_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "base/error.hpp"
#include "base/platform.hpp"

namespace warploupe {
namespace {

void requireStarted(bool succeeded, int error = errno) {
    if (!succeeded) throw Error("Cannot start the program: {}.", std::generic_category().message(error));
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

}  // namespace

LinkedProcess::LinkedProcess(Start start, std::stop_token stop) : stop_(std::move(stop)) {
    std::array<int, 2> sockets{};
    const bool paired = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) == 0;
    requireStarted(paired);
    socket_ = sockets[0];
    const int shared = memfd_create("warploupe-shared", MFD_CLOEXEC);
    const bool sized = ftruncate(shared, memoryBytes) == 0;
    requireStarted(sized);
    void* mapped = mmap(nullptr, memoryBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, shared, 0);
    requireStarted(mapped != MAP_FAILED);
    memory_ = static_cast<std::byte*>(mapped);

    std::vector<std::pair<int, int>> handed{{sockets[1], start.socketDescriptor}, {shared, start.memoryDescriptor}};
    std::vector<int> theirs{sockets[1]};
    for (char** entry = environ; *entry != nullptr; ++entry) start.variables.emplace_back(*entry);
    if (start.input) {
        std::array<int, 2> ends{};
        const int text = memfd_create("warploupe-input", MFD_CLOEXEC);
        const bool ready =
            pwrite(text, start.input->data(), start.input->size(), 0) >= 0 && pipe2(ends.data(), O_CLOEXEC) == 0;
        requireStarted(ready);
        outputPipe_ = ends[0];
        fcntl(outputPipe_, F_SETFL, O_NONBLOCK);
        handed.insert(handed.end(), {{text, STDIN_FILENO}, {ends[1], STDOUT_FILENO}, {ends[1], STDERR_FILENO}});
        theirs.insert(theirs.end(), {text, ends[1]});
    }
    descriptors_ = {socket_, shared, outputPipe_};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [from, to] : handed) posix_spawn_file_actions_adddup2(&actions, from, to);
    const int error = posix_spawn(&process_, start.executable.c_str(), &actions, nullptr,
                                  pointersTo(start.words).data(), pointersTo(start.variables).data());
    posix_spawn_file_actions_destroy(&actions);
    for (const int descriptor : theirs) close(descriptor);
    requireStarted(error == 0, error);
}

LinkedProcess::~LinkedProcess() {
    if (process_ != 0) {
        kill(process_, SIGKILL);
        waitpid(process_, nullptr, 0);
    }
    munmap(memory_, memoryBytes);
    for (const int descriptor : descriptors_) close(descriptor);
}

void LinkedProcess::drainOutput() {
    std::array<char, 1 << 16> chunk;  // What a pipe holds.
    const ssize_t count = outputPipe_ < 0 ? -1 : read(outputPipe_, chunk.data(), chunk.size());
    if (count == 0) outputPipe_ = -1;
    if (count > 0) output_.append(chunk.data(), std::min<std::size_t>(count, maxOutputBytes - output_.size()));
}

void LinkedProcess::send(const void* message, std::size_t bytes) const {
    ::send(socket_, message, bytes, MSG_NOSIGNAL);
}

bool LinkedProcess::receive(void* message, std::size_t bytes) {
    while (!stop_.stop_requested()) {
        std::array<pollfd, 2> watched{{{socket_, POLLIN}, {outputPipe_, POLLIN}}};
        poll(watched.data(), watched.size(), 50);
        if (watched[1].revents != 0) drainOutput();
        if (watched[0].revents != 0) return recv(socket_, message, bytes, 0) == static_cast<ssize_t>(bytes);
    }
    return false;
}

void LinkedProcess::discard(std::byte* start, std::size_t bytes) { madvise(start, bytes, MADV_REMOVE); }

ProcessEnd LinkedProcess::wait() {
    int status = 0;
    while (waitpid(process_, &status, WNOHANG) == 0) {
        if (stop_.stop_requested()) kill(process_, SIGKILL);
        drainOutput();
        usleep(1000);
    }
    process_ = 0;
    drainOutput();
    if (WIFEXITED(status)) return {WEXITSTATUS(status)};
    const int signal = WTERMSIG(status);
    return {signalStatus + signal, strsignal(signal), signal == SIGINT || signal == SIGTERM};
}

}  // namespace warploupe
