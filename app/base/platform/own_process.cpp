#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "base/error.hpp"
#include "base/platform.hpp"

namespace warploupe {
namespace {

std::atomic<int> caughtInterruption = 0;

}  // namespace

std::string ownExecutable() { return fmt::format("/proc/{}/exe", getpid()); }

void endProcessAfter(int seconds) { alarm(static_cast<unsigned>(seconds)); }

bool ranOutOfTime(int status) { return status == signalStatus + SIGALRM; }

void surviveBrokenPipes() { std::signal(SIGPIPE, SIG_IGN); }

void catchInterruptions(bool catches) {
    void (*const note)(int) = [](int caught) { caughtInterruption = signalStatus + caught; };
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, catches ? note : SIG_DFL);
}

int interruptionStatus() { return caughtInterruption; }

bool errorsGoToTerminal() {
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

File takeStandardOutput() {
    File file(fdopen(dup(STDOUT_FILENO), "wb"));
    if (!file || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        throw Error("Cannot use standard output: {}.", std::generic_category().message(errno));
    return file;
}

}  // namespace warploupe
