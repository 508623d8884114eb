// The build's tool that compiles a shipped file as Warploupe would, and saves the result for embedding:
//
//     prebuild NVCC HOST_COMPILER ADDR2LINE OBJDUMP SOURCE CARD RECORD [EXECUTABLE]

#include <cstdlib>

#include "base/text.hpp"
#include "capture/runtime/entry_points.hpp"
#include "compiler/kernel_compiler.hpp"
#include "compiler/prebuilt.hpp"
#include "compiler/program_compiler.hpp"

namespace warploupe {
namespace {

// objdump writes each instruction as "  ADDRESS:\tNAME OPERANDS".
std::vector<std::uintptr_t> returnAddressesIn(const std::string& objdump, const std::string& executable) {
    const std::string listing = outputOf({objdump, "--disassemble", "--no-show-raw-insn", executable});
    std::vector<std::uintptr_t> addresses;
    for (bool followsCall = false; const std::string_view line : splitLines(listing)) {
        if (line.find(":\t") == line.npos) continue;
        if (followsCall) addresses.push_back(std::strtoull(line.data(), nullptr, 16));
        followsCall = line.substr(0, line.find('<')).find("call") != line.npos;
    }
    return addresses;
}

void prebuild(const std::vector<std::string>& words) {
    const Toolchain tools{words.at(0), words.at(1), words.at(2), true};
    const ProgramFile source{fileNameOf(words.at(4)), readSourceFile(words.at(4))};
    const CompileOptions options{.card = &cardNamed(words.at(5))};
    const std::string& record = words.at(6);
    if (words.size() == 7)
        return writeAtomically(record, {toPrebuiltRecord(compileToPtx(tools, source, "", options, {}), *options.card)});

    const std::string& executable = words.at(7);
    LinkedProgram linked = compileAndLink(tools, {source}, runtime::stubSource(), options, {});
    writeAtomically(executable, {linked.executable});
    FrameFinder finder(tools.addr2line, executable);
    for (const std::uintptr_t address : returnAddressesIn(words.at(3), executable)) {
        for (HostFrame& frame : finder.framesAt(address)) {
            if (frame.line > 0) linked.products.frames.push_back(std::move(frame));
        }
    }
    writeAtomically(record, {toPrebuiltRecord(linked.products, *options.card)});
}

}  // namespace
}  // namespace warploupe

int main(int count, char** words) {
    try {
        warploupe::prebuild({words + 1, words + count});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "prebuild: %s\n", error.what());
        return 1;
    }
}
