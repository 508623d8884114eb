#include "capture/runtime/child.hpp"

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

namespace warploupe::runtime {
namespace {

using wire::Task;

constexpr std::size_t sharedFileBytes = std::size_t{1} << 40;  // Sparse. No part of it is used twice.
constexpr std::size_t sharedGrain = 1 << 16;                   // A multiple of any page size.

void requireStarted(bool succeeded, int error = errno) {
    if (!succeeded) throw Error("Cannot start the program: {}.", std::generic_category().message(error));
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

}  // namespace

Child::Child(const std::string& executable, const std::string& name, const std::vector<std::string>& arguments,
             const std::optional<std::string>& input, std::stop_token stop)
    : stop_(std::move(stop)) {
    std::array<int, 2> sockets{};
    const bool paired = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) == 0;
    requireStarted(paired);
    socket_ = sockets[0];
    memory_ = memfd_create("warploupe-shared", MFD_CLOEXEC);
    const bool sized = ftruncate(memory_, sharedFileBytes) == 0;
    requireStarted(sized);
    void* file = mmap(nullptr, sharedFileBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory_, 0);
    requireStarted(file != MAP_FAILED);
    file_ = static_cast<std::byte*>(file);

    std::vector<std::pair<int, int>> handed{{sockets[1], wire::socketDescriptor}, {memory_, wire::memoryDescriptor}};
    std::vector<int> theirs{sockets[1]};
    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
    if (input) {
        std::array<int, 2> ends{};
        const int text = memfd_create("warploupe-input", MFD_CLOEXEC);
        const bool ready = pwrite(text, input->data(), input->size(), 0) >= 0 && pipe2(ends.data(), O_CLOEXEC) == 0;
        requireStarted(ready);
        outputPipe_ = ends[0];
        fcntl(outputPipe_, F_SETFL, O_NONBLOCK);
        handed.insert(handed.end(), {{text, STDIN_FILENO}, {ends[1], STDOUT_FILENO}, {ends[1], STDERR_FILENO}});
        theirs.insert(theirs.end(), {text, ends[1]});
        environment.emplace_back("WARPLOUPE_KEEPS_OUTPUT=1");
    }
    descriptors_ = {socket_, memory_, outputPipe_};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [from, to] : handed) posix_spawn_file_actions_adddup2(&actions, from, to);
    std::vector<std::string> words = arguments;
    words.insert(words.begin(), name);
    const int error = posix_spawn(&process_, executable.c_str(), &actions, nullptr, pointersTo(words).data(),
                                  pointersTo(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    for (const int descriptor : theirs) close(descriptor);
    requireStarted(error == 0, error);
}

Child::~Child() {
    if (process_ != 0) {
        kill(process_, SIGKILL);
        waitpid(process_, nullptr, 0);
    }
    munmap(file_, sharedFileBytes);
    for (const int descriptor : descriptors_) close(descriptor);
}

void Child::drainOutput() {
    std::array<char, 1 << 16> chunk;  // What a pipe holds.
    const ssize_t count = outputPipe_ < 0 ? -1 : ::read(outputPipe_, chunk.data(), chunk.size());
    if (count == 0) outputPipe_ = -1;
    if (count > 0) output_.append(chunk.data(), std::min<std::size_t>(count, maxOutputBytes - output_.size()));
}

void Child::receive(void* message, std::size_t bytes) {
    while (!stop_.stop_requested()) {
        std::array<pollfd, 2> watched{{{socket_, POLLIN}, {outputPipe_, POLLIN}}};
        poll(watched.data(), watched.size(), 50);
        if (watched[1].revents != 0) drainOutput();
        if (watched[0].revents == 0) continue;
        if (recv(socket_, message, bytes, 0) == static_cast<ssize_t>(bytes)) return;
        break;
    }
    throw ChildGone();
}

wire::Request Child::nextRequest() {
    wire::Request request{};
    receive(&request, sizeof request);
    request.frames = std::clamp(request.frames, 0, wire::maxFrames);
    return request;
}

void Child::finishCall(std::uint64_t result) {
    const wire::Order order{Task::Return, {result}};
    send(socket_, &order, sizeof order, MSG_NOSIGNAL);
}

wire::Answer Child::order(const wire::Order& order) {
    send(socket_, &order, sizeof order, MSG_NOSIGNAL);
    wire::Answer answer{};
    receive(&answer, sizeof answer);
    return answer;
}

bool Child::read(Address address, std::span<std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += wire::transferBytes) {
        const std::size_t count = std::min(bytes.size() - done, wire::transferBytes);
        if (order({Task::Read, {address + done, count}}).value != count) return false;
        std::memcpy(&bytes[done], file_, count);
    }
    return true;
}

bool Child::write(Address address, std::span<const std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += wire::transferBytes) {
        const std::size_t count = std::min(bytes.size() - done, wire::transferBytes);
        std::memcpy(file_, &bytes[done], count);
        if (order({Task::Write, {address + done, count}}).value != count) return false;
    }
    return true;
}

std::string Child::readString(Address address) {
    constexpr std::size_t page = 4096;  // The next one may not be there.
    std::string text;
    while (text.find('\0') == std::string::npos) {
        std::string part(page - (address + text.size()) % page, '\0');
        read(address + text.size(), std::as_writable_bytes(std::span(part)));
        text += part;
    }
    return text.substr(0, text.find('\0'));
}

Address Child::keep(std::string_view text) {
    std::memcpy(file_, text.data(), text.size());
    return order({Task::Keep, {text.size()}}).value;
}

void Child::print(std::string_view text, int descriptor) {
    for (std::size_t done = 0; done < text.size(); done += wire::transferBytes) {
        const std::string_view part = text.substr(done, wire::transferBytes);
        std::memcpy(file_, part.data(), part.size());
        order({Task::Print, {part.size(), static_cast<std::uint64_t>(descriptor)}});
    }
}

std::byte* Child::share(Address address, std::size_t bytes) {
    if (bytes > sharedFileBytes - fileEnd_ || order({Task::Map, {address, bytes, fileEnd_}}).value != address)
        throw Error("The program has no room for {} more bytes of managed or pinned memory.", bytes);
    std::byte* ours = file_ + fileEnd_;
    fileEnd_ += (bytes + sharedGrain - 1) / sharedGrain * sharedGrain;
    return ours;
}

void Child::unshare(Address address, std::size_t bytes, std::byte* ours) {
    order({Task::Unmap, {address, bytes}});
    madvise(ours, bytes, MADV_REMOVE);
}

void Child::quit() {
    const wire::Order order{Task::Quit};
    send(socket_, &order, sizeof order, MSG_NOSIGNAL);
}

int Child::wait() {
    int status = 0;
    while (waitpid(process_, &status, WNOHANG) == 0) {
        if (stop_.stop_requested()) kill(process_, SIGKILL);
        drainOutput();
        usleep(1000);
    }
    process_ = 0;
    drainOutput();
    return status;
}

}  // namespace warploupe::runtime
